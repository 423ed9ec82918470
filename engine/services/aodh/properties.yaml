# One line on each property, by type and dotted path. Those under "*" hold for any type here.
"*":
  alarm_actions: The URLs to call when the alarm goes off, such as a scaling policy's.
  alarm_queues: The Zaqar queues to post to when the alarm goes off.
  comparison_operator: How the value is compared with the threshold, such as gt for greater than.
  description: A note for people, stored with the alarm.
  enabled: Set it to false to keep the alarm from being evaluated.
  evaluation_periods: How many periods in a row must cross the threshold.
  granularity: The length of a period in seconds. The metric's archive policy must have it.
  insufficient_data_actions: The URLs to call when there are too few measurements to tell.
  insufficient_data_queues: The Zaqar queues to post to when there are too few measurements.
  ok_actions: The URLs to call when the alarm clears.
  ok_queues: The Zaqar queues to post to when the alarm clears.
  repeat_actions: Calls the URLs at every evaluation, and not only when the state changes.
  severity: How urgent the alarm is said to be, for those who receive it.
  threshold: The value at which the alarm goes off.
  time_constraints: The times at which the alarm is evaluated. If it is left out, that is always.
  time_constraints.description: A note on this window of time.
  time_constraints.duration: How many seconds the window stays open.
  time_constraints.name: A name for the window, unique within the alarm.
  time_constraints.start: When the window opens, as a cron expression.
  time_constraints.timezone: The time zone of start, such as Europe/Oslo.
OS::Aodh::GnocchiAggregationByResourcesAlarm:
  aggregation_method: How the measurements become one value, such as mean or max.
  metric: The metric to watch, such as cpu.
  query: A Gnocchi filter, as JSON text, that picks the resources to watch.
  resource_type: The sort of resource in Gnocchi that the query searches, such as instance.
OS::Aodh::Alarm:
  matching_metadata: The metadata that a resource must have for its samples to count.
  meter_name: The Ceilometer meter to watch, such as cpu_util.
  period: The length of a period in seconds.
  query: The tests that a sample must pass to count.
  query.field: The field of the sample to test.
  query.op: How it is compared, such as eq.
  query.type: The type to read the value as.
  query.value: The value to compare it with.
  statistic: How a period's samples become one value, such as avg or max.
