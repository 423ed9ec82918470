# A tour of the manifest language. It needs no server and writes no file:
#   stackview apply -f tour.yaml -v stage=prod
var:
  stage: qa
  greeting: Hello from ${{ var.stage }}
  db_password: example-only
  teams:
    - {name: storage, seats: 4}
    - {name: network, seats: 0}
    - {name: "R&D; it's only text", seats: 2}

env:
  STAGE: ${{ var.stage }}

tasks:
  - id: today
    name: Find the date
    uses: "@modules/date"

  - id: greet
    name: Greet, and show that a secret is masked
    uses: "@modules/shell"
    spec:
      run: |
        echo "${{ var.greeting }} on ${{ tasks.today.output.date }}"
        sleep 1
        echo "the password for $STAGE is ${{ var.db_password }}"

  - id: seats
    name: Seat ${{ item.name }}
    loop: ${{ var.teams }}
    if: ${{ item.seats }} > 0
    uses: "@modules/shell"
    spec:
      run: echo ${{ item.name }} gets $(( ${{ item.seats }} * 2 )) cores

  - id: announce
    name: Tell the customers
    if: ${{ var.stage }} == 'prod'
    uses: "@modules/print"
    spec: {data: We are live., output: text}

  - id: server
    name: Build a server
    uses: "@modules/stack"
    spec:
      name: tour-server
      template: ../templates/one-server.yaml

  - id: report
    name: Report
    uses: "@modules/print"
    spec:
      output: table
      data: ${{ tasks.server.output }}
