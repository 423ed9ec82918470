# What an operator should know about each type. A key lists type names, in which * is a wildcard.
OS::Heat::Stack:
  - Its members belong to the parent stack, with paths such as east/web. stackview makes them itself,
    so the other region or cloud needs no Heat.
  - A change of the address, project or region replaces every member, and loses their data.
  - If the context later leads elsewhere or cannot be reached, its members fail. They are never taken
    to be gone. To give one up, run `stackview forget`.
  - For another region, give context.region_name. You sign in with your own entry of clouds.yaml,
    which must list that region if it lists any, and must not fix a service's address. Set ca_cert
    and insecure in the entry, since the context's are ignored for a region.
  - >-
    For another cloud or project, give the id of a Barbican secret as context.credential_secret_id.
    Its payload is JSON, such as {"auth_type": "v3applicationcredential", "auth": {"auth_url":
    "https://keystone.example.com/v3", "application_credential_id": "ID",
    "application_credential_secret": "SECRET"}}. The auth_type may also be password, token,
    v3password or v3token.
  - The secret is read whenever it is needed, also by a preview, and is never stored or shown. To
    renew it, give the id of a new secret. Nothing is replaced if that leads to the same project and
    region.
  - Without a region_name, another cloud's region is the one with the name of the parent's, or else
    its only one.
  - Pass secrets under parameters. A template whose text is built from a secret is refused.
  - The verdict is unknown if two locations of one plan share hosts or quotas. The NUMA cells of
    another region are not read.
  - To search for a member's object with `stackview find`, choose the member's cloud and region.
  - The timeout stops the operation if the members take longer. It does not extend --timeout.
  - The local cloud is the region RegionOne. With --rehearse it stands in for every other location,
    and the verdict is unknown.
AWS::CloudFormation::Stack:
  - TemplateURL may be a relative file name. It cannot come from an attribute or a hidden parameter.
OS::Heat::ResourceGroup:
  - A rolling replacement needs room for both the old and the new members, since the old ones are
    deleted at the end of the update.
  - A member's own entry in the resource_registry works even if its type has no general entry.
OS::Heat::AutoScalingGroup OS::Heat::InstanceGroup AWS::AutoScaling::AutoScalingGroup:
  - When the group shrinks, failed and unhealthy members go first, and then the oldest. A member's
    number is never used again.
OS::Heat::ResourceGroup OS::Heat::AutoScalingGroup OS::Heat::InstanceGroup AWS::AutoScaling::AutoScalingGroup:
  - A rolling update makes its batches smaller to keep the minimum in service. Unlike Heat, it adds
    no temporary members. If no member can be spared, a plan that would reboot or stop one is
    refused. Add a member first, or lower the minimum.
OS::Heat::AutoScalingGroup AWS::AutoScaling::AutoScalingGroup:
  - An update keeps the current size, within the bounds, unless it changes the desired capacity.
    Unlike in Heat, an unchanged desired capacity does not undo scaling.
  - Unlike in Heat, a signal does not replace unhealthy members. They count toward the size until an
    update replaces them.
  - The cooldown starts when a change of the group ends.
OS::Heat::AutoScalingGroup:
  - As in Heat, members get only the metadata that the template gives. For an alarm to find them,
    set a key such as metering.server_group.
  - As in Heat, a member's deletion_policy and update_policy count. Its depends_on, condition and
    external_id do not.
OS::Heat::InstanceGroup AWS::AutoScaling::AutoScalingGroup:
  - Members stay as they were launched, unless the update policy has a rolling update.
  - Members get the metadata metering.groupname, unless they have a tag that starts with "metering."
    already. Those of AWS's group also get metering.AutoScalingGroupName.
  - LoadBalancerNames is refused. Put an OS::Octavia::PoolMember into each member's template instead.
  - As in Heat, AvailabilityZones does not decide where members are placed.
AWS::AutoScaling::AutoScalingGroup AWS::AutoScaling::LaunchConfiguration:
  - InstanceId must be a server of the same stack. Members follow its image, flavor, key pair and
    security groups.
OS::Heat::ScalingPolicy AWS::AutoScaling::ScalingPolicy:
  - A POST to the policy's URL scales the group, if `stackview listen` or a team's worker is running.
    The body must be empty or a JSON map. To scale by hand, run `stackview signal STACK POLICY`.
  - The URL is a secret, with a token for this policy alone. It works with "trust+" in front too.
  - The policy keeps the URL that it was made with. Without --signal-url, that URL leads nowhere. To
    give it a new address and token, run `stackview replace STACK POLICY --signal-url
    URL`. That also replaces what depends on it, such as its alarm.
  - As in Heat, a call scales the group whatever the alarm's state is. With repeat_actions, the
    cooldown sets the pace. Calls that wait for the same policy are merged into one.
  - A call is refused if the group is in its cooldown, is at its smallest or largest size, is being
    changed or has failed. It is also refused after it has waited for 10 minutes.
  - Nobody confirms the plan of a call. So it is refused if it does not fit, would remove a protected
    member, or would delete, replace or disrupt anything but the members that it removes.
  - While the stack has other changes pending, a call can add members, and leaves those changes for
    later. It removes members only if the pending changes are in those members. It is refused if the
    group's own properties have a change pending.
  - A refusal is a SIGNAL_FAILED event of the policy. The same refusal is recorded once an hour.
OS::Heat::SoftwareConfig OS::Heat::StructuredConfig OS::Heat::CloudConfig OS::Heat::MultipartMime:
  - A changed config is a new config. A server that has it as user data is then replaced, unless its
    user_data_update_policy says otherwise.
  - Unlike in Heat, a config can be used only within its own stack and that stack's nested stacks.
  - A config that holds a secret is masked as a whole.
OS::Heat::MultipartMime:
  - As in Heat, a part of the type multipart that is not an archive is left out. An event says so.
OS::Heat::SoftwareDeployment* OS::Heat::StructuredDeployment*:
  - The server must be in the same stack, and must have booted with the user_data_format
    SOFTWARE_CONFIG. Its image needs os-collect-config and Heat's agents.
  - The guest polls a secret URL, whichever transport the template names. The URL is in Swift if the
    cloud has temporary URLs, and otherwise it is that of --signal-url.
  - A guest keeps the URL that it booted with. If it got none, replace the server, or rebuild it with
    new user data. A server that `stackview adopt` takes over keeps a URL only if that is in Swift.
  - Without Swift, a guest can poll only while stackview listens, so it may miss a NO_SIGNAL
    deployment. Keep `stackview listen` running.
  - After a kill or a cancel, a retry takes the answer that came meanwhile. If none came, it asks
    again, so the config may run twice. With Swift, it asks again only after 30 minutes.
  - A rollback runs the earlier config as an UPDATE. A rebuilt guest runs all its deployments again,
    and nothing waits for that.
  - The DELETE action is skipped if the server is gone, has given its addresses to its replacement,
    or never answered.
  - An input with no value and no default is empty, 0 or false. An output that the config does not
    declare is null.
  - To end the wait for a guest that will never answer, run `stackview signal STACK RESOURCE`. Its
    --data is a map of the outputs, with deploy_stdout, deploy_stderr and deploy_status_code.
  - With --rehearse nothing waits, and the outputs are placeholders such as assumed-NAME.
OS::Heat::DeployedServer:
  - It stands for a machine that exists already. Give that machine's agent the attribute
    os_collect_config, which `stackview show STACK RESOURCE --reveal` prints.
OS::Heat::WaitCondition AWS::CloudFormation::WaitCondition:
  - On a real cloud it needs --signal-url, with the address that its handle was made with.
  - A signal of FAILURE fails the wait. A retry waits again, and keeps the signals of success.
  - Unlike in Heat, its data stays as it was when the wait ended. Deleting it clears the handle's
    signals, unless another wait condition uses that handle.
  - A step that waits does not count toward --concurrency.
OS::Heat::WaitConditionHandle:
  - A guest signals with the attribute curl_cli. It can also send a POST or a PUT to the attribute
    endpoint, with the attribute token as the header X-Auth-Token. The body is a JSON map with any of
    status, reason, id and data.
  - With the signal_transport CFN_SIGNAL or TEMP_URL_SIGNAL, the address is alarm_url in the
    attribute signal.
  - HEAT_SIGNAL and ZAQAR_SIGNAL are refused on a real cloud, since they need an account for the
    guest.
AWS::CloudFormation::WaitConditionHandle OS::Heat::UpdateWaitConditionHandle:
  - A guest sends a POST or a PUT to the handle's reference. The body is a JSON map with all of
    Status, Reason, UniqueId and Data.
OS::Heat::UpdateWaitConditionHandle:
  - It is replaced when the stack's files or parameters change. Unlike in Heat, an update that changes
    nothing leaves it alone.
OS::Heat::*WaitConditionHandle AWS::CloudFormation::WaitConditionHandle:
  - The handle keeps the address that it was made with. Its token is a secret, and works for this
    handle alone.
  - A second signal with the same id takes the place of the first.
  - A wrong token is answered with 403, a bad body with 400, and a body over 1 MiB with 413. A signal
    that is answered with 200 is stored, even if no operation is running.
OS::Heat::SwiftSignal OS::Heat::SwiftSignalHandle:
  - The handle is an object in Swift, and takes only a PUT. On a cloud without Swift it needs
    --signal-url. The body is a JSON map with any of status, reason, id and data.
OS::Heat::RandomString:
  - With an external_id, get_resource gives that id.
OS::Heat::TestResource:
  - Unlike in Heat, it does not poll the service that client_name and entity_name name.
