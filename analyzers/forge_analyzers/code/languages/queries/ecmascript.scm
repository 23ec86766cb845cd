[(comment) (hash_bang_line)] @comment

;; outline
; What JavaScript and TypeScript share. A wildcard stands for `call_expression` or `arguments`,
; which are slow to compile; no other node has these fields.
[(function_declaration) (generator_function_declaration)] @function
(class_declaration) @class
(method_definition) @method
(variable_declarator
  name: (identifier)
  value: [(arrow_function) (function_expression) (generator_function)] @body) @function
(variable_declarator name: (identifier) value: (class) @body) @class
; A name for a required module is an import, not a variable.
(variable_declarator value: (_) @_value (#match? @_value "^require\\([^()]*\\)(\\.\\w+)?$")) @scope
(variable_declarator name: (identifier)) @variable
(assignment_expression
  left: (_) @name
  right: [(arrow_function) (function_expression) (generator_function)] @body) @function
(assignment_expression left: (_) @name right: (class) @body) @class
(pair key: (_) @name value: [(arrow_function) (function_expression)] @body) @method
(export_statement "default" @name value: [(arrow_function) (function_expression)] @body) @function
(export_statement "default" @name value: (class) @body) @class
[(arrow_function) (function_expression) (generator_function) (for_statement) (class_static_block)] @scope
["export" "default" "const" "let" "var"] @prefix

(_
  function: [(identifier) (member_expression) (call_expression)] @declarer
  arguments: (_ . (_) @name [(arrow_function) (function_expression)] @body)
  (#match? @declarer "^([fx]?describe|x?context|suite|test\\.describe)(\\s*\\.\\w+)*(\\s*\\.\\w+[(`<]|$)")) @suite
(_
  function: [(identifier) (member_expression) (call_expression)] @declarer
  arguments: (_ . (_) @name [(arrow_function) (function_expression)] @body)
  (#match? @declarer "^([fx]?it|x?test|specify|Deno\\.test)(\\s*\\.(only|skip|todo|concurrent|sequential|serial|failing|fails|fixme))*(\\s*\\.(each|for|skipIf|runIf|if)[(`<]|$)")) @test

(import_statement) @import
(export_statement source: (string)) @import
(_
  function: [(identifier) (import)] @_callee
  arguments: (_ . (string))
  (#any-of? @_callee "require" "import")) @import

[(string_fragment) (escape_sequence) (regex_pattern)] @text
(decorator) @annotation
; Statements that only hand on the file's own names.
(export_statement !source (export_clause)) @import
(export_statement value: (identifier)) @import
(program
  (expression_statement
    (assignment_expression left: (member_expression) @_target right: [(identifier) (object)])
    (#match? @_target "^(module\\.exports|(module\\.)?exports\\.\\w+)$")) @import)

;; constructs
[(string) (template_string) (regex)] @string
(template_substitution) @interpolation
(parenthesized_expression) @grouping
[(call_expression) (new_expression) (debugger_statement)] @call
(catch_clause body: (_) @handler.body) @handler
(_
  function: (member_expression object: (_) @handler.guarded property: (_) @_method)
  arguments: (arguments . (_ body: (_) @handler.body) @handler)
  (#eq? @_method "catch"))
(if_statement) @branch
(variable_declarator name: (_) @binding)
(assignment_expression left: (_) @binding)
(for_in_statement left: (_) @binding)
(catch_clause parameter: (_) @binding)
(arrow_function parameter: (_) @binding)
(ternary_expression condition: (_) @choice.when consequence: (_) @choice.then) @choice
(switch_case value: (_) @choice.when) @choice
(pair key: (_) @choice.when value: (_) @choice.then) @choice @choice.row
(new_expression (arguments (array (array . (_) @choice.when . (_) @choice.then .) @choice @choice.row)))
(return_statement) @return
[(continue_statement) (break_statement)] @break
[(arrow_function) (function_expression) (function_declaration) (method_definition)] @function
[(for_statement) (for_in_statement) (while_statement) (switch_statement)] @loop
(array) @listing
