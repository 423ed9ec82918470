# Sets up a SpaceONE tenant: a domain, its owner, and its first users. A second run changes
# none of them. It needs spacectl, configured with the identity service's endpoint, and it
# replaces the api_key there with the owner's token.
#   stackview apply -f first-time-setup.yaml -v password=...
var:
  tenant: bluefin
  owner: keeper
  staff:
    - {user_id: admin@example.com, name: Administrator}
    - {user_id: operator@example.com, name: Operator}

tasks:
  - id: before
    name: Look for the domain
    uses: "@modules/resource"
    spec:
      resource_type: identity.Domain
      data:
        name: ${{ var.tenant }}
      matches: [name]
      mode: READ_ONLY

  - id: tenant
    name: Domain ${{ var.tenant }}
    uses: "@modules/resource"
    spec:
      resource_type: identity.Domain
      data:
        name: ${{ var.tenant }}
      matches: [name]

  # An owner cannot be read without a token, and there is no token without an owner.
  - id: owner
    name: Its owner
    if: not ${{ tasks.before.output }}
    uses: "@modules/resource"
    spec:
      resource_type: identity.DomainOwner
      data:
        owner_id: ${{ var.owner }}
        password: ${{ var.password }}
        domain_id: ${{ tasks.tenant.output.domain_id }}
      verb: {read: null, update: null}

  - id: token
    name: Sign in as the owner
    uses: "@modules/resource"
    spec:
      resource_type: identity.Token
      data:
        user_type: DOMAIN_OWNER
        user_id: ${{ var.owner }}
        credentials:
          password: ${{ var.password }}
        domain_id: ${{ tasks.tenant.output.domain_id }}
      verb: {read: null, create: issue, update: null}

  - id: store
    name: Carry on with that token
    uses: "@modules/shell"
    spec:
      run: spacectl config set api_key ${{ tasks.token.output.access_token }}

  - id: staff
    name: User ${{ item.user_id }}
    loop: ${{ var.staff }}
    uses: "@modules/resource"
    spec:
      resource_type: identity.User
      data:
        user_id: ${{ item.user_id }}
        name: ${{ item.name }}
        password: ${{ var.password }}
        domain_id: ${{ tasks.tenant.output.domain_id }}
      matches: [user_id, domain_id]
