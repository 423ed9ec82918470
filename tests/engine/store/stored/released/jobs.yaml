var: {word: first}
tasks:
  - id: join
    uses: "@modules/print"
    spec: {data: "${{ var.word }}"}
