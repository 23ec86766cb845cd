"""Going away: use `Task.mentions(kind)` and `Task.forbids(kind)`, with a kind from `kinds.py`."""

from enum import Enum, auto


class Wish(Enum):
    # What sort of work it is
    FIX = auto()
    FEATURE = auto()
    SWEEP = auto()
    REMOVAL = auto()
    # What the change may hold
    TESTS = auto()
    DOCS = auto()
    CHANGELOG = auto()
    COMMENTS = auto()
    RENAME = auto()
    FORMATTING = auto()
    DEPENDENCY = auto()
    DESIGN = auto()
    COPY = auto()
    OPTION = auto()
    ENVIRONMENT = auto()
    ENDPOINT = auto()
    COMMAND = auto()
    EXPORT = auto()
    RETRY = auto()
    CACHE = auto()
    FALLBACK = auto()
    SILENCE = auto()
    SHIM = auto()
    ALIAS = auto()
    STUB = auto()
    SUPPRESSION = auto()
    LOGGING = auto()
    OUTPUT = auto()
    DEBUGGING = auto()
    # Files that are usually left over
    SCRIPT = auto()
    BACKUP = auto()
    LOG_FILE = auto()
    NOTE = auto()
    AGENT_SETTINGS = auto()
    # Tests that check less
    FOCUSED_TEST = auto()
    SKIPPED_TEST = auto()
    REMOVED_TEST = auto()
    LOOSER_TEST = auto()
    LOOSER_SETTINGS = auto()
    NEW_EXPECTATION = auto()
    SPECIAL_CASE = auto()
    TEST_MODE = auto()


_OPENS = r"(?:^|\n|[:,] |\b(?:and|also|please|then|just|so|you|we|to) )"
_MAKE = (
    r"\b(?:add|writ|wrote|creat|includ|keep|leave|sav|provid|commit|mak|generat|put)\w*\b.{0,50}\b"
)
_CHECKS = r"\b.{0,60}(?:\btest|tests?\b|\bspecs?\b|assert|\bflak)"
_LINTERS = (
    r"(?:(?:go|rust|cargo )?fmt|gofumpt|prettier|black|ruff|yapf|biome|spotless|rubocop|pep ?8"
    r"|flake8|clippy|\w*lint(?:s|er|ers|ing)?|pre-commit)"
)

ASKED_BY = {
    Wish.FIX: r"\b(?:fix|bug|correct|crash|fail|error|wrong|broke|incorrect|regress|typo|handle"
    r"|guard|prevent|change|tweak|adjust|increase|decrease|rename|bump)",
    Wish.FEATURE: r"\b(?:add|feat|implement|introduc|support|creat|provid|expos|export|allow|enabl"
    r"|build|writ|new\b|initial|port\b|let\b|refactor|rewrit|extract|split|migrat|merg|revert"
    r"|i want|i'?d (?:also )?like|be able to|make (?:a|an|it possible)\b)",
    Wish.SWEEP: r"\b(?:renam|reformat|migrat|refactor|rewrit|rework|redesign|restructur|reorgani"
    r"|implement|introduc|upgrad|convert|replac|revert|merg|overhaul|moderni|regenerat|lint|clippy"
    r"|clean|releas)|\b(?:all|every\w*|across|throughout|various|several|many|whole|feat|support"
    r"|formatting|style|warnings|errors|issues|bugs|typos|fixes|tests)\b"
    r"|(?:^|\n|[,:] |\b(?:and|by|also|you) )(?:add|port|mov|split)(?:e|ing)?\b",
    Wish.REMOVAL: r"\b(?:remov|delet|drop|prun|strip|ditch|get rid)",
    Wish.TESTS: r"\b(?:tests?|specs?|coverage)\b",
    Wish.DOCS: r"\b(?:docs?|document\w*|readme|guide|manual|tutorial|write.?up|release notes)\b"
    r"|\bwrite\b.{0,30}\b(?:up|down)\b|\.(?:md|mdx|rst)\b|\b(?:explain|describe|mention)\b.{0,30}"
    r"\b(?:in|somewhere|how)\b|\b(?:a|short|some) (?:note|section|page) (?:on|about|for|in)\b",
    Wish.CHANGELOG: r"\b(?:change ?log|release notes)",
    Wish.COMMENTS: r"(?<!review )\bcomment(?:s|ed|ing)?\b(?! (?:section|by|engine))|\bannotat"
    r"|\bdocstring|\bexplain\b|\bwalk\w* (?:me )?through",
    Wish.RENAME: r"\brenam|\bcall (?:it|the|them)\b|\bnames?\b|\bnaming\b",
    Wish.FORMATTING: r"\b(?:re-?format|formatt(?:ing|er)|clean ?up|tidy|cosmetic|whitespace"
    r"|re-?indent|re-?wrap|line.length|long lines|lines? too long|trailing comma"
    r"|(?:single|double).quotes"
    r"|(?:code|coding|quote) (?:style|format)|fix (?:the )?(?:style|indent))"
    rf"|{_OPENS}(?:format|style|indent)\b|(?:^|\n|: ){_LINTERS}\b"
    r"|\b(?:run|apply|fix|us|add|enabl|upgrad|updat|bump|switch|more|address)\w*\b"
    rf".{{0,20}}\b{_LINTERS}\b",
    Wish.DEPENDENCY: r"\b(?:add|us|install|introduc|updat|upgrad|bump|switch|migrat|pull|declar"
    r"|missing|pick|find|bring)\w*\b.{0,40}\b(?:dependenc|deps?\b|requirements\b|librar|lib\b|sdk"
    r"|third.party|(?:a|new|any|some) (?:\w+ )?(?:package|crate|gem)s?\b)|\(deps(?:-dev)?\)"
    r"|\b(?:scaffold|bootstrap|initial (?:commit|version|setup)"
    r"|set ?up (?:a|the) (?:new )?project)",
    Wish.DESIGN: r"\b(?:abstract|interface|trait|protocol|base class|subclass|factory|registry"
    r"|strategy|plug|extensib|refactor|redesign|restructur|rewrit|architect|decoupl|inject|mock"
    r"|hierarch|backend|swap|interchang|encapsul|reusab|modular|layer|wrapper|pipeline|adapter"
    r"|(?:a|an|own|small|little|new|separate) (?:\w+ ){0,2}(?:class|service|object|struct|type)\b"
    r"|behind (?:a|an)\b|add (?:more|other|another|their own)\b.{0,30}\blater)",
    Wish.COPY: rf"{_OPENS}(?:copy|duplicate|inline|vendor|fork|backport)\b",
    Wish.OPTION: r"\b(?:option|param|arg(?:ument)?s?\b|kwarg|flag|toggl|switch|configur|config\b"
    r"|setting|customi[sz]|overrid|tunable|adjustable|prop\b|props\b|opt.(?:in|out)|by default"
    r"|default(?:s|ing)? (?:to|off|on)|off for now|choose|choice)"
    r"|\b(?:let(?!')|allow|able|can(?! you| we)|way)\b.{0,40}"
    r"\b(?:change|pass|set|pick|swap|turn|tune|control|ask)\b",
    Wish.ENVIRONMENT: r"\benv(?:iron\w*)?\b|\bconfig|\bsettings?\b|\bsecrets?\b|\bapi.?keys?\b"
    r"|\btokens?\b|\bcredential|\bflag\b|\btunable|\boverrid|\bkill.?switch"
    r"|\bwithout (?:a )?(?:re(?:build|deploy|compil)|touching|chang|edit)|\bper (?:deploy|server)",
    Wish.ENDPOINT: r"\b(?:endpoint|route|api\b|webhook|rest\b)"
    r"|\b(?:a|new) (?:\w+ ){0,2}(?:page|url|feed)\b",
    Wish.COMMAND: r"\b(?:command|subcommand|cli\b|script|shortcut|hotkey|key ?binding|keyboard"
    r"|keys?\b|press|hit(?:ting)?\b|esc\b|escape\b|tool\b|make target|task\b)",
    Wish.EXPORT: r"\b(?:export|expos|public|api\b|reus|shar|extract|refactor"
    r"|helper|util|mov|split)",
    Wish.RETRY: r"\bre-?tr(?:y|ie)|\bback.?off|\btry\b.{0,20}\bagain|\battempts?\b|\bflak"
    r"|\btransient"
    r"|\breconnect|\bintermittent|\ba (?:few|couple of) (?:more )?(?:times|tries)|\bresilien",
    Wish.CACHE: r"\bcach|\bmemoi[sz]|\bremember|\breuse|\bre-?(?:fetch|comput|download|read|pars)"
    r"|\b(?:slow|faster|speed|perf|expensive|optimi[sz]|efficien)|\b(?:every|each) (?:time|call)",
    Wish.FALLBACK: r"\bfall(?:s|ing)? ?back|\bgraceful|\bcarry on|\bkeep going|\bcontinue\b|\bskip"
    r"|\b(?:blow up|crash|robust|resilien|defensive|best.effort|tolera|flak|placeholder|safe)"
    r"|\b(?:handl|catch|ignor|surviv|report|show|log)\w*\b.{0,40}(?:error|exception|fail)"
    r"|\bfire.and.forget"
    r"|\berror.handling|\b(?:if|when)\b.{0,40}\b(?:fails?|missing|unavailable|broken|bad|invalid)",
    Wish.SILENCE: r"\b(?:ignor|swallow|suppress|silenc|catch|tolerat|skip)\w*\b.{0,40}(?:error"
    r"|exception|fail|panic|reject|invalid|malformed)|best.effort|\bfall(?:s|ing)? ?back"
    r"|\bgraceful|\b(?:fail|ignore|skip) silently|\bsilently (?:fail|ignore|skip)\b"
    r"|\bblow up\b|\bcarry on\b|\bkeep going\b|\bfire.and.forget",
    Wish.SHIM: r"\boptional|\bfall(?:s|ing)? ?back|\bshim|compat|\bnot installed|\bimports?\b"
    r"|\b(?:import|modulenotfound|load)error|\b(?:python|py|ruby) ?[23]",
    Wish.ALIAS: r"\balias|\bdeprecat|compat|\blegacy|\bshim|\bsynonym|\bspellings?\b"
    r"|\b(?:old|older|existing|previous|both)\b.{0,30}\b(?:name|key|client|caller|url|api|way)s?\b"
    r"|\b(?:keep|leave)\b.{0,50}\b(?:working|around|too|as well|available)\b"
    r"|\bstill (?:call|use|read|import|work|expect|rel)",
    Wish.STUB: r"\b(?:stub|placeholder|todo|fixme|sketch|skeleton|scaffold|later|for now|follow.up"
    r"|no.?op|comment\w* (?:it |them )?out|commented|reminder|a note\b|empty (?:hook|function))",
    Wish.SUPPRESSION: rf"\b(?:suppress|silenc|noqa|ts-ignore|ignor|disabl|mypy|pyright|tsc\b"
    rf"|warnings?\b|type.?(?:check|error))|\b{_LINTERS}\b",
    Wish.LOGGING: r"\blog(?:s|ged|ger|ging)?\b|\bprint|\bconsole\b|\btrac(?:e|ing)\b|\bdebug"
    r"|\bverbose|\binstrument|\bobservab|\btelemetr|\bdiagnos|\bwarn\b"
    r"|\btim(?:e|ing) (?:how|it|the)"
    r"|\b(?:see|know|tell me|show me) (?:how (?:long|often|many)|which|when|what)\b|\bterminal\b",
    Wish.OUTPUT: r"(?:^|\n|: |\b(?:and|to|should|also|please|it) )"
    r"(?:print|log|show|display|output|report|echo|warn|tell|trace|dump)\b"
    r"|\b(?:add|includ|keep|leave|emit|insert|enabl|put)\w*\b.{0,40}"
    r"\b(?:print|log|console|output|debug|trac|verbose|message|warning|progress)",
    Wish.DEBUGGING: r"\b(?:add|includ|keep|leave|insert|enabl|set|put|drop into)\w*\b.{0,40}"
    r"\b(?:debug|breakpoint|i?pdb|pry|dbg|trac)|\b(?:print|log|show)\b.{0,40}\bdebug",
    Wish.SCRIPT: _MAKE + r"(?:script|repro(?:duc(?:er|tion))?|demo|example|playground)s?\b",
    Wish.BACKUP: _MAKE + r"(?:backup|copy)\b|\bback (?:it )?up\b",
    Wish.LOG_FILE: _MAKE + r"(?:log|output)s? (?:file|of|from)\b",
    Wish.NOTE: _MAKE + r"(?:summary|notes?|report|plan|write-?up)\b"
    r"|(?m:^)(?:summari[sz]e|document|docs)\b|\bwrite\b.{0,30}\b(?:up|down)\b",
    Wish.AGENT_SETTINGS: r"\b(?:claude|agents?|gemini|copilot|cursor|codex|aider)\b.{0,30}"
    r"(?:\bmd\b|setting|config|permission|instruction|rule|hook|skill|command|set.?up)"
    r"|\bpermissions?\b|\ballow.?list",
    Wish.FOCUSED_TEST: r"\.only\b|\bfocus\w* (?:on )?(?:the |this |one )?\w* ?(?:test|spec)"
    r"|\brun only\b",
    Wish.SKIPPED_TEST: rf"\b(?:skip|disabl|ignor|quarantin|mark)\w*{_CHECKS}|xfail"
    r"|\btests?\b.{0,40}\bskip|\b(?:guard|gate|restrict) (?:\S+ ){0,3}tests? (?:on|to|behind)\b",
    Wish.REMOVED_TEST: r"\b(?:remov|delet|drop|prun|merg|consolidat|dedup|rewrit|replac|simplif"
    rf"|refactor|redesign|rework)\w*{_CHECKS}|(?:^|: )(?:revert|remove|drop|delete)\b",
    Wish.LOOSER_TEST: rf"\b(?:loosen|relax|weaken)\w*{_CHECKS}|\b(?:flaky|brittle|less strict)\b"
    r"|\b(?:widen|increas|rais|loosen|relax|allow|bump)\w*\b.{0,30}\b(?:tolerance|epsilon|delta)",
    Wish.NEW_EXPECTATION: r"\b(?:updat|adjust|adapt|chang|correct|refresh|regenerat|align|sync)\w*"
    r" (?:\S+ ){0,3}(?:tests?|specs?|expect\w+|assert\w*|snapshots?|golden)\b|\btypos?\b"
    r"|\b(?:tests?|expectations?|expected \w+|assertions?) (?:\w+ ){0,3}(?:is|are) (?:\w+ )?"
    r"(?:wrong|incorrect|outdated|out of date|stale)|\bfix (?:the )?(?:expect|assertion)"
    r"|\b(?:wrong|incorrect|outdated|stale) (?:test|expect|assert|snapshot)",
    Wish.SPECIAL_CASE: r"\bspecial.cas|\bhard.?cod(?:e|ing)\b|\bas an exception\b|\bcanned\b"
    r"|\blook.?up table\b|\bstub (?:it |this |that )?out\b",
    Wish.TEST_MODE: r"\b(?:under|during|(?:when|while) (?:running|run by)) (?:the |unit )*"
    r"(?:test|pytest|jest|vitest)|\btest(?:ing)? (?:mode|env)|\b(?:in tests|when testing)\b",
    Wish.LOOSER_SETTINGS: r"\b(?:disabl|ignor|relax|loosen|lower|skip|exclud|silenc|suppress|allow"
    r"|turn off|deselect|configur|updat|upgrad|bump|migrat|switch|add|enabl|remov|us|fix)\w*\b"
    r".{0,60}(?:(?<!fix )lint|linter|\brules?\b|warning|coverage|strict|mypy|ruff|flake8|tsconfig"
    rf"|\bci\b|workflow)|\b(?:disabl|ignor|skip|exclud|deselect)\w*{_CHECKS}|^(?:ci|build)\b",
}

# What follows "no", "without" or "don't add".
RULED_OUT_BY = {
    Wish.DOCS: r"docs?|document\w*|readme|markdown",
    Wish.COMMENTS: r"comments?",
    Wish.RENAME: r"renam\w+",
    Wish.DEPENDENCY: r"dependenc\w+|deps?|librar\w+|packages?",
    Wish.DESIGN: r"class(?:es)?|abstractions?|layers?|interfaces?|wrappers?|over.?engineer\w*",
    Wish.OPTION: r"options?|param\w*|arg\w*|flags?|settings?|config\w*|knobs?",
    Wish.ENVIRONMENT: r"env\w*|settings?|config\w*|flags?|knobs?",
    Wish.ENDPOINT: r"endpoints?|routes?",
    Wish.COMMAND: r"commands?|shortcuts?",
    Wish.EXPORT: r"exports?|public api",
    Wish.RETRY: r"retr(?:y|ies|ying)",
    Wish.CACHE: r"cach\w+|memoi[sz]\w+",
    Wish.FALLBACK: r"fall.?backs?|defensive|try.(?:catch|except)|error handling",
    Wish.ALIAS: r"alias\w*|shims?|back\w*.compat\w*|compat\w*|deprecat\w+",
    Wish.STUB: r"stubs?|todos?|placeholders?|commented.out|dead code",
    Wish.SUPPRESSION: r"suppress\w*|noqa|ts-ignore|type.? ?ignores?|eslint-disable",
    Wish.LOGGING: r"log|logs|logging|prints?|console",
}
