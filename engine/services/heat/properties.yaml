# One line on each property, by type and dotted path. Those under "*" hold for any type here.
OS::Heat::AutoScalingGroup:
  cooldown: The seconds after a change of size during which further signals are ignored.
  desired_capacity: The number of members to start with. If it is left out, that is min_size.
  max_size: The group never grows past this many members.
  min_size: The group never shrinks below this many members.
  resource: What each member is, written as a resource with a type and properties.
  rolling_updates: Changes the members a few at a time.
  rolling_updates.max_batch_size: The most members to change at once.
  rolling_updates.min_in_service: The fewest members that must keep running meanwhile.
  rolling_updates.pause_time: The seconds to wait between batches.
OS::Heat::CloudConfig:
  cloud_config: The settings for cloud-init, such as packages or write_files, as a map.
OS::Heat::DeployedServer:
  deployment_swift_data: Where in Swift the machine looks for its deployments, with POLL_TEMP_URL.
  deployment_swift_data.container: The Swift container that holds the deployments.
  deployment_swift_data.object: The object in that container.
  metadata: Your own keys and values, kept with the resource.
  name: What to call the machine.
  software_config_transport: How the agent on the machine fetches its software deployments.
OS::Heat::MultipartMime:
  group: The label for the tool in the guest that is to handle the result.
  parts: The scripts and configurations to join, in order.
  parts.config: The part's text, or a configuration resource that holds it.
  parts.filename: The file name that the part has in the guest.
  parts.subtype: The part's MIME subtype, such as x-shellscript. Left out, its first line decides.
  parts.type: text for a single part, or multipart for one whose own parts are taken over.
OS::Heat::RandomString:
  character_classes: The ready-made sets of characters to draw from.
  character_classes.class: A set of characters, such as digits or lowercase.
  character_classes.min: The fewest characters to take from this set.
  character_sequences: Your own sets of characters to draw from.
  character_sequences.min: The fewest characters to take from this set.
  character_sequences.sequence: The characters of the set, written as one text.
  length: How many characters the string has.
  salt: Any text. Change it to get a new string.
  sequence: One ready-made set of characters. Use character_classes instead.
OS::Heat::ResourceChain:
  concurrent: Makes all the members at once, and not one after another.
  resource_properties: The properties that every member gets.
  resources: The type or the template of each member, in order.
OS::Heat::ResourceGroup:
  count: How many members the group has.
  index_var: The text in resource_def that stands for each member's number.
  removal_policies: Names particular members to take out of the group.
  removal_policies.resource_list: The names or ids of the members to take out.
  removal_policies_mode: append remembers the members taken out before, and update forgets them.
  resource_def: What each member is.
  resource_def.metadata: The metadata that each member gets.
  resource_def.properties: The properties that each member gets. %index% stands for its number.
  resource_def.type: The members' resource type, or a template's file.
OS::Heat::ScalingPolicy:
  adjustment_type: Whether scaling_adjustment is a number to add, a percentage or the new size.
  auto_scaling_group_id: The group that the policy resizes.
  cooldown: The seconds after it has acted during which the policy ignores signals.
  min_adjustment_step: With a percentage, the fewest members to add or remove.
  scaling_adjustment: By how much, or to what, the size changes. A negative number shrinks it.
OS::Heat::SoftwareConfig: &config
  config: The script for the guest to run or, in a structured configuration, the data.
  group: The tool in the guest that runs it, such as script, ansible or puppet.
  inputs: The values that a deployment can pass to the script.
  inputs.default: The value to use if the deployment gives none.
  inputs.description: A note on what the input is for.
  inputs.name: The name under which the script gets the value.
  inputs.replace_on_change: Replaces the deployment, and does not update it, when the value changes.
  inputs.type: The sort of value that the input takes.
  options: Settings for the tool that group names.
  outputs: The values that the script reports, which become the deployment's attributes.
  outputs.description: A note on what the output holds.
  outputs.error_output: Fails the deployment if the script reports this output.
  outputs.name: The name under which the script reports the value.
  outputs.type: The sort of value that the output holds.
OS::Heat::SoftwareDeployment:
  actions: The steps of the deployment's life at which the script runs, such as CREATE.
  config: The software configuration to run.
  input_values: The values for the configuration's inputs, by name.
  name: The name by which the guest sorts its deployments, and so their order.
  server: The server to run it on, whose user_data_format must be SOFTWARE_CONFIG.
  signal_transport: How the guest reports the result. With NO_SIGNAL nothing waits for it.
OS::Heat::SoftwareDeploymentGroup:
  actions: The steps of each deployment's life at which the script runs, such as CREATE.
  config: The software configuration to run.
  input_values: The values for the configuration's inputs, by name.
  name: The name by which each guest sorts its deployments, and so their order.
  servers: The servers to run it on, as a map from a name of your choice to a server's id.
  signal_transport: How each guest reports the result. With NO_SIGNAL nothing waits for it.
OS::Heat::Stack:
  context: Where the stack is made, if not in this region and cloud.
  context.ca_cert: The CA certificate with which to check the other cloud's TLS.
  context.credential_secret_id: The secret in Barbican that holds the sign-in for the other cloud.
  context.insecure: Skips the check of the other cloud's TLS certificate.
  context.region_name: The region to make the stack in.
  parameters: The values for the template's parameters, by name.
  template: The text of the stack's template, usually from get_file.
  timeout: The minutes that a create or an update of the stack may take.
OS::Heat::StructuredConfig: *config
OS::Heat::StructuredDeployment:
  actions: The steps of the deployment's life at which it is applied, such as CREATE.
  config: The structured configuration to give to the server.
  input_key: The key that marks where in the configuration an input's value goes.
  input_values: The values for the configuration's inputs, by name.
  input_values_validate: STRICT makes an input with no value an error, and LAX lets it pass.
  name: The name by which the guest sorts its deployments, and so their order.
  server: The server that gets it, whose user_data_format must be SOFTWARE_CONFIG.
  signal_transport: How the guest reports the result. With NO_SIGNAL nothing waits for it.
OS::Heat::Value:
  type: The type to convert the value to. If it is left out, the value stays as it is.
  value: What the attribute value gives to those who read it.
OS::Heat::WaitCondition:
  count: How many signals of success to wait for.
  handle: The handle that the signals are sent to.
  timeout: The seconds to wait before it fails.
OS::Heat::WaitConditionHandle:
  signal_transport: How a guest sends its signal, and proves that it may.
