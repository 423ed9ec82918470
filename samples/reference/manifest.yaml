# A manifest with every key of the language, and every module that needs no server. The others are
# in remote-tasks.yaml. It writes a few files, so run it from an empty folder:
#
#   stackview apply -f PATH/TO/manifest.yaml --os-cloud local
#
# Scripts and data files start from the folder in which the manifest was previewed. Imports, Python
# files and templates are looked for beside the file that names them.

# Files whose tasks run first. All share `var`, `env` and ids, and the importing file's values win.
import: []

# --var-file overrides these, and -v overrides both. A value from -v is always text.
#
# A value is masked only if its name has a word such as password, pass, pwd, passphrase, secret,
# token, credential or api_key, as db_pass and adminPassword have. A fact about a secret, such as
# token_url or secret_id, is shown, and so is any value under another name, such as `key` or `dsn`.
var:
  stage: qa
  # References in these values are followed. Those in a reply, a table or a -v value are plain text.
  # For the marks themselves, write ${{ '${{' }}.
  title: Seats in ${{ var.stage }}
  # YAML would read an unquoted 1.10, 0123, 22:22 or NO as 1.1, 83, 1342 or false, so such a value
  # is refused. A manifest that was already applied with one keeps YAML's reading, with a warning.
  release: "1.10"
  teams:
    - {team: storage, seats: 4}
    - {team: network, seats: 0}

# Added to the environment of shell and Python tasks. -e overrides these.
env:
  STAGE: ${{ var.stage }}

tasks:
  # ${{ }} holds a Jinja expression over var, env, tasks, item and self, which is the task itself.
  # Jinja's filters work, and so do bool, len, to_data and raw, and its if, for, set and macro
  # blocks. Lists and maps cannot be changed in place. A reference on its own keeps its type.
  - id: today                       # Later tasks read tasks.today.output, .spec, .name and .id.
    name: Find the date             # This is what people see.
    debug: true                     # Put the output in the events.
    # Its output has year, month, date, month-1m, date-7d, datetime, timestamp and so on, in UTC.
    uses: "@modules/date"
    spec:
      base_date: now/m-1d           # The day before this month began. Or a date; by default now.

  - id: seats
    loop: ${{ var.teams }}          # It runs for each `item`, and tasks.seats is a list of results.
    # A condition must come to true or false, and is decided for each item. It may have comparisons,
    # in, is None, and, or, not, arithmetic, and functions such as len, any and max. Text that
    # spells a number or a boolean counts as one beside one. A skipped task gives no result.
    if: ${{ item.seats }} > 0
    var: {team: "${{ item.team }}"}     # Set before `if` is decided. It stays set afterwards.
    sub_tasks:                      # A group under one `if` or `loop`. Pass `item` through `var`.
      # Its output is `result`, with standard output and error, and `return_code`. It fails on a
      # status other than 0. It has no terminal and no input. It lasts as long as anything holds its
      # output, so redirect that of a program that you leave in the background.
      - uses: "@modules/shell"
        spec:
          # A value arrives as one word, in which ~, * and $HOME are not expanded. Where bash would
          # evaluate it, less is allowed: a whole number in arithmetic and in {1..N}, and a plain
          # word after eval or sh -c.
          run: echo ${{ var.team }} has seats in "$STAGE"
          timeout: 60               # Seconds. A timeout or a cancel ends its whole process group.

  # A task may also name a Python file, as in `uses: report.py`. Its run(spec) is called in a
  # process of its own, and returns JSON data. Its spec takes `timeout`, and any keys of your own.

  # Tables are xlsx or CSV files. A write is all or nothing, and tasks that write one file take
  # turns. Written text is never a formula: in CSV it gets a leading ', which loading takes off.
  # A workbook with charts, pictures or macros is not written to.
  - id: append
    uses: "@modules/excel"
    spec:
      # `load` and `print` give the rows, as maps by the header. `append` gives `appended`, a count,
      # and keeps the file's style and encoding.
      action: append
      file_path: seats.csv
      data: ${{ var.teams }}
      not_exists: create            # Or ignore, or error, which is the default except for append.
      # An append that may change a formula's result, as under =SUM(A:A), is refused. With true it
      # goes ahead, and the formulas have no results until a spreadsheet saves the file.
      drop_results: false
      # The keys `encoding`, `delimiter`, `header_row` and `sheet` are as in the next task.

  # It gives the rows, as maps by the header, and reads true and false. A column becomes numbers
  # only if no cell would change or has two readings, so 007, 1.10, 10,5 and 1,200 stay text. So does
  # 1.234, unless the file shows that a point marks its decimals.
  - id: rows
    uses: "@modules/csv"
    spec:
      file: seats.csv
      # By default UTF-8, or UTF-16 with a byte-order mark. Name any other, such as cp1252.
      encoding: utf-8
      delimiter: ","                # By default a comma, semicolon, tab or |, whichever fits.
      header_row: 1                 # By default, a title above the header is passed over.
      # `sheet` names a workbook's sheet. By default it is the first with more than one column.

  # It gives the last output under the same id, followed by `data`.
  - id: owners
    uses: "@modules/concat"
    spec:
      data: [{team: storage, owner: Ann}]

  # It gives the joined rows. A column that both sides have gets the suffixes _x and _y.
  - id: joined
    uses: "@modules/join"
    spec:
      origin_data: ${{ tasks.rows.output }}
      other_data: ${{ tasks.owners.output }}
      join_keys: [team]
      how: left                     # The default. Or right, inner or outer.
      output:
        columns: [team, "owner|Owner"]      # Picks columns, and renames one as in PATH|NAME.

  - uses: "@modules/export-excel"   # It writes the rows to a new sheet.
    spec:
      path: report.xlsx
      sheet: ${{ var.title }}
      data: ${{ tasks.joined.output }}
      reset: true                   # Start a new workbook. This discards the file's other sheets.
      fill_na: nobody               # What to write where a value is missing.

  # It creates or updates a stack of stackview's, and gives the stack's outputs. The preview lists
  # the stack's changes, and its verdict counts as the manifest's.
  #
  # The stack is planned again at its turn, and the task fails untouched if that plan goes further
  # than the preview. Outputs of an earlier stack are previewed with their present values. If a
  # parameter cannot be known before the run, the stack is "planned when its turn comes": it may
  # then create and update, but not delete, replace, reboot or lose data.
  #
  # A dry run cannot see what earlier tasks will do, so after one that may change the cloud, an
  # obstacle gives `unknown` instead of `no-fit`. `retry` shows the real plan, and can force it.
  - id: server
    uses: "@modules/stack"
    spec:
      name: ${{ var.stage }}-server
      template: ../templates/one-server.yaml
      parameters: {flavor: m1.small}
      environments: []              # Environment files.
      rollback: true                # As --enable-rollback.
      rehearse: false               # As --rehearse.

  - uses: "@modules/print"
    spec:
      data: ${{ tasks.server.output }}
      output: yaml                  # Or json, which is the default, text, table, csv or quiet.
      path: server.yaml             # It replaces this file. Without a path, it prints as events.
