"""The stated limits. Each is well above real use, and a refusal names the one that was passed."""

FILE_BYTES = 16 * 2**20
# All the files that one stack gathers.
DEFINITION_BYTES = 128 * 2**20
DEFINITION_FILES = 5_000
DOWNLOAD_SECONDS = 30
# How long a named pipe may be without a writer.
PIPE_SECONDS = 1

DOCUMENT_DEPTH = 100
DOCUMENT_COLLECTIONS = 1_000_000
# What a document's aliases may add to it.
ALIAS_VALUES = 1_000_000
ALIAS_CHARACTERS = 64 * 2**20
NUMBER_DIGITS = 1_000

REPEAT_ITEMS = 100_000
# Each key of a `str_replace` is sought in each piece that the longer keys have left.
REPLACE_SEARCHES = 20_000_000
# The result of one function.
RESULT_VALUES = 1_000_000
# What a map or a list counts for by itself, as it costs more than a word or a number.
COLLECTION_VALUES = 3
RESULT_CHARACTERS = 16 * 2**20
RESULT_DEPTH = 150
# A stack's arguments, results, properties and outputs together, but for the small ones.
STACK_VALUES = 3_000_000
STACK_CHARACTERS = 512 * 2**20
SMALL_VALUES = 200
SMALL_CHARACTERS = 4_096
CONDITION_DEPTH = 50

# The first two are Heat's defaults.
YAQL_ITEMS = 200
YAQL_BYTES = 10_000
YAQL_SECONDS = 2.0
YAQL_PROCESS_BYTES = 768 * 2**20
PATTERN_SECONDS = 1.0
# The product of a pattern's nested repeat counts, which compiling unrolls.
PATTERN_REPEATS = 100_000
# The processor time of all yaql and patterns of a stack, or all expressions of a manifest.
TOTAL_SECONDS = 5.0
# What each resource in a group, or each turn of a loop, may use beside that.
MEMBER_SECONDS = 0.005

NESTING_DEPTH = 5
TOTAL_RESOURCES = 100_000
TOO_MANY = f"the stack is over the limit of {TOTAL_RESOURCES:,} resources"

# One signal's body, and all that one handle keeps.
SIGNAL_BYTES = 2**20
SIGNAL_DEPTH = 50
HANDLE_BYTES = 8 * 2**20

# Of a flavor, and of a list of CPUs with its ranges written out.
CPUS = 100_000
# Of one host, for a query that has no limit of its own.
HOST_CANDIDATES = 20_000

# Manifests. The first is the processor time of one value's references, all together.
EXPRESSION_SECONDS = 2.0
# What all of its references put in, but for the small ones.
MANIFEST_CHARACTERS = 256 * 2**20
REFERENCE_DEPTH = 30
LOOP_ITEMS = 10_000
# With imports and loops written out.
TOTAL_TASKS = 50_000
# What one task may print or be sent, and how much of that the journal takes.
TASK_OUTPUT_BYTES = 16 * 2**20
TASK_EVENT_LINES = 1_000
TASK_EVENT_CHARACTERS = 2_000
TABLE_CELLS = 1_000_000
# With the empty ones. A sheet that is formatted to its last row has 1,048,576 rows.
TABLE_PLACES = 3_000_000
WORKBOOK_UNPACKED_BYTES = 128 * 2**20
WORKBOOK_TAGS = 8_000_000
# The tags of its styles and other parts that are read whole.
WORKBOOK_OTHER_TAGS = 500_000
