# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Aodh::Alarm:
  - Aodh 2025.1 no longer has this kind of alarm, and a preview warns of that.
OS::Aodh::*Alarm:
  - To scale a group, put a scaling policy's alarm_url into alarm_actions or ok_actions, and keep
    `stackview listen` running.
  - The actions heat:// and trust+heat:// call Heat itself, so they do nothing to a stack that
    stackview owns. Zaqar's queues are refused.
  - An alarm's actions are masked like secrets, since a URL may hold a token.
  - An update keeps the alarm's state. Suspending the stack disables the alarm.
  - No alarm fires on the local cloud.
