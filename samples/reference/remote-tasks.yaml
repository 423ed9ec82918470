# The kinds of task that call a server. manifest.yaml has the others. The addresses here are only
# examples, so check this file without running it:
#
#   stackview validate -f remote-tasks.yaml

tasks:
  # A web address. Values in its path or query are escaped. The output is `status`, `headers` and
  # `body`, which is parsed if it is JSON.
  - id: ticket
    uses: https://tickets.example.org/api/tickets
    spec:
      method: POST                  # By default GET.
      params: {queue: cloud}        # The query string.
      # Redirects are followed only by a GET or HEAD that has neither headers nor a body.
      headers: {Authorization: "Bearer ${{ env.TICKET_TOKEN | default('') }}"}
      json: {title: A new tenant}
      timeout: 30                   # Seconds, and the default.
      accept: [409]                 # A status of 300 or more fails, unless it is listed here.

  # A SpaceONE resource. It needs stackview's `spaceone` extra. Before each call, it reads spacectl's
  # configuration in ~/.spaceone, where an endpoint is grpc:// or, for TLS, grpc+ssl://.
  # The output is the record. Only reads are tried again after a failure.
  - id: user
    uses: "@modules/resource"
    spec:
      resource_type: identity.User
      # DEFAULT reads, then creates the resource if it is absent, or updates it if a field differs.
      # NO_UPDATE never updates. READ_ONLY only reads, and gives {} if it is absent.
      mode: DEFAULT
      # Each call sends the fields that its request has. A field that no call has is an error.
      data:
        user_id: ann@example.org
        domain_id: domain-1
        name: Ann
      # The fields by which it is read. Several hits fail the task, and so does any error but "not
      # found". That includes a read before there is a token: ../manifests/first-time-setup.yaml
      # shows how to create a domain's owner all the same.
      matches: [user_id, domain_id]
      # These add fields to one call. A difference that an update cannot set fails the task, so a
      # field that is only for a new resource belongs in create_data. A field that cannot be read
      # back, such as a password, never causes an update, and goes with one only from update_data.
      read_data: {}
      create_data: {language: en}
      update_data: {}
      # The method of each step. These are the defaults, and null turns a step off.
      verb: {read: list, create: create, update: update}
      timeout: 180                  # Seconds for each call, and the default.
      no_verification: false        # It is accepted from spacectl's manifests, and does nothing.

  - id: users
    uses: "@modules/resource"
    spec:
      resource_type: identity.User
      mode: EXEC                    # It makes one call. A listing gives a list of records.
      verb: {exec: list}
      pagination: {size: 100}       # Gather all pages.
      # This picks and renames fields. As in spacectl, the template `file` takes the columns from
      # the file in options.file, and `metadata` from the cloud service type in options.metadata.
      output:
        template: input
        options: {columns: ["user_id|login", name]}
