heat_template_version: 2021-04-16
parameters:
  given: {type: string}
resources:
  copy: {type: OS::Heat::Value, properties: {value: {get_param: given}}}
outputs:
  echo: {value: {get_attr: [copy, value]}}
