(comment) @comment

;; outline
(function_declaration) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner))) @method
(method_elem) @method
(type_spec type: (struct_type) @body) @class
(type_spec type: (interface_type) @body) @interface
[(type_spec) (type_alias)] @type
; The first name stands for the whole declaration; any others for themselves.
[(const_spec) (var_spec)] @variable
(const_spec "," . name: (identifier) @variable)
(var_spec "," . name: (identifier) @variable)
(field_declaration . name: (_)) @variable
(field_declaration "," . name: (field_identifier) @variable)
(field_declaration !name type: (_) @base)
(interface_type (type_elem . (_) @base .))
(func_literal) @scope

(import_spec) @import

[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @quoted

;; constructs
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(call_expression) @call
(if_statement
  condition: (_) @_failed
  consequence: (_) @handler.body
  (#eq? @_failed "err != nil")) @handler @handler.guarded
((expression_statement (call_expression) @_call) @handler (#eq? @_call "recover()"))
((assignment_statement) @handler (#eq? @handler "_ = recover()"))
(if_statement) @branch
(parameter_declaration name: (_) @parameter)
(variadic_parameter_declaration name: (_) @parameter "..." @parameter.default)
(short_var_declaration left: (_) @binding)
(assignment_statement left: (_) @binding)
(range_clause left: (_) @binding)
(var_spec name: (_) @binding)
(const_spec name: (_) @binding)
(expression_case value: (_) @choice.when) @choice
(keyed_element key: (_) @choice.when value: (_) @choice.then) @choice @choice.row
(return_statement) @return
[(continue_statement) (break_statement)] @break
(func_literal) @function
[(for_statement) (expression_switch_statement) (type_switch_statement) (select_statement)] @loop
(literal_value) @listing
