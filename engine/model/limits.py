"""The limits on the size of inputs. All are well above real use, and a refusal names its limit."""

FILE_BYTES = 16 * 2**20
# The total of all the files that one stack uses.
DEFINITION_BYTES = 128 * 2**20
DEFINITION_FILES = 5_000
DOWNLOAD_SECONDS = 30
# How long a named pipe may be without a writer.
PIPE_SECONDS = 1

DOCUMENT_DEPTH = 100
DOCUMENT_COLLECTIONS = 1_000_000
# How much a document's YAML aliases may add to it.
ALIAS_VALUES = 1_000_000
ALIAS_CHARACTERS = 64 * 2**20
NUMBER_DIGITS = 1_000

REPEAT_ITEMS = 100_000
# The searches of one `str_replace`, which seeks each key in each piece that longer keys left.
REPLACE_SEARCHES = 20_000_000
# The size of one function's result.
RESULT_VALUES = 1_000_000
# How many values a map or a list counts as, since it costs more than a string or a number.
COLLECTION_VALUES = 3
RESULT_CHARACTERS = 16 * 2**20
RESULT_DEPTH = 150
# The total of a stack's arguments, results, properties and outputs. Small ones do not count.
STACK_VALUES = 3_000_000
STACK_CHARACTERS = 512 * 2**20
SMALL_VALUES = 200
SMALL_CHARACTERS = 4_096
CONDITION_DEPTH = 50

# The limits on one yaql expression. The first two are Heat's defaults.
YAQL_ITEMS = 200
YAQL_BYTES = 10_000
YAQL_SECONDS = 2.0
YAQL_PROCESS_BYTES = 768 * 2**20
PATTERN_SECONDS = 1.0
# The product of a pattern's nested repeat counts, which compiling unrolls.
PATTERN_REPEATS = 100_000
# The processor time of all a stack's yaql and patterns, or of all a manifest's expressions.
TOTAL_SECONDS = 5.0
# The extra time that each resource in a group, or each turn of a loop, may use.
MEMBER_SECONDS = 0.005

NESTING_DEPTH = 5
TOTAL_RESOURCES = 100_000
TOO_MANY = f"the stack is over the limit of {TOTAL_RESOURCES:,} resources"

# The size of one signal's body, and of all the signals that one handle keeps.
SIGNAL_BYTES = 2**20
SIGNAL_DEPTH = 50
HANDLE_BYTES = 8 * 2**20

# The CPUs of a flavor, and of a list of CPUs with its ranges written out.
CPUS = 100_000
# The allocation candidates of one host, for a query that has no limit of its own.
HOST_CANDIDATES = 20_000

# The rest are for manifests. This is the processor time of all the references in one value.
EXPRESSION_SECONDS = 2.0
# The text that all a manifest's references insert. Small results do not count.
MANIFEST_CHARACTERS = 256 * 2**20
REFERENCE_DEPTH = 30
LOOP_ITEMS = 10_000
# The number of tasks, with imports and loops written out.
TOTAL_TASKS = 50_000
# How much one task may print or receive, and how much of that goes into the journal.
TASK_OUTPUT_BYTES = 16 * 2**20
TASK_EVENT_LINES = 1_000
TASK_EVENT_CHARACTERS = 2_000
TABLE_CELLS = 1_000_000
# The cells of a table, empty ones included. A sheet that is formatted to its last row has 1,048,576
# rows.
TABLE_PLACES = 3_000_000
WORKBOOK_UNPACKED_BYTES = 128 * 2**20
WORKBOOK_TAGS = 8_000_000
# The XML tags of a workbook's styles, and of its other parts that are read whole.
WORKBOOK_OTHER_TAGS = 500_000
