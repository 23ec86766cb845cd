[(comment) (multiline_comment)] @comment

;; outline
; Few nested patterns: this grammar is so large that they are slow to compile.
((class_declaration) @extension (#match? @extension "^[^{]*?\\bextension\\s"))
(class_declaration) @class
(protocol_declaration) @interface
[(function_declaration) (protocol_function_declaration)] @function
(init_declaration "init" @name) @method
[(typealias_declaration) (associatedtype_declaration)] @type
(protocol_property_declaration name: (_ bound_identifier: (_) @name)) @variable
[(property_declaration) (protocol_property_declaration) (enum_entry)] @variable
(inheritance_specifier) @base
(statements) @scope

(import_declaration) @import

[(line_str_text) (multi_line_str_text) (str_escaped_char) (raw_str_part)] @text
(raw_str_end_part) @quoted
(attribute) @annotation

;; constructs
[(line_string_literal) (multi_line_string_literal) (raw_string_literal)] @string
(interpolated_expression) @interpolation
(_ (call_suffix) @call.arguments) @call
(catch_block) @handler
(catch_block error: (_) @handler.types) @handler
(catch_block (statements) @handler.body) @handler
[(if_statement (statements) @branch.body) (guard_statement (statements) @branch.body)] @branch
(parameter name: (simple_identifier) @parameter)
(property_declaration name: (_) @binding)
(assignment target: (_) @binding result: (_) @binding.value)
(ternary_expression condition: (_) @choice.when if_true: (_) @choice.then) @choice
(switch_entry (switch_pattern) @choice.when (statements) @choice.then) @choice
(dictionary_literal key: (_) @choice.when @choice @choice.row . value: (_) @choice.then)
(control_transfer_statement "return") @return
(control_transfer_statement ["continue" "break"]) @break
[(lambda_literal) (function_declaration)] @function
[(for_statement) (while_statement) (switch_statement)] @loop
(array_literal) @listing
