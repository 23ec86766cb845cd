(comment) @comment

;; outline
[(class_declaration) (struct_declaration) (record_declaration) (enum_declaration)] @class
(interface_declaration) @interface
(delegate_declaration) @type
[(namespace_declaration) (file_scoped_namespace_declaration)] @module
[(method_declaration) (constructor_declaration) (destructor_declaration)] @method
(operator_declaration operator: _ @name) @method
(indexer_declaration "this" @name) @method
(local_function_statement) @function
[(property_declaration) (event_declaration) (enum_member_declaration)] @variable
(field_declaration (variable_declaration type: (_) . (variable_declarator name: (_) @name))) @variable
(field_declaration (variable_declaration "," . (variable_declarator) @variable))
(event_field_declaration (variable_declaration (variable_declarator) @variable))
(base_list) @bases

(using_directive) @import

[(string_literal) (verbatim_string_literal) (character_literal)] @quoted
[(string_content) (raw_string_content) (escape_sequence)] @text
(attribute) @annotation

;; constructs
[
  (string_literal)
  (verbatim_string_literal)
  (raw_string_literal)
  (character_literal)
  (interpolated_string_expression)
] @string
(interpolation) @interpolation
[(invocation_expression) (object_creation_expression)] @call
(catch_clause body: (_) @handler.body) @handler
(catch_clause (catch_declaration type: (_) @handler.types)) @handler
; With a filter it takes only some errors, whatever their type.
(catch_clause (catch_filter_clause . (_) @handler.types)) @handler
(if_statement) @branch
(parameter name: (_) @parameter)
(variable_declarator name: (_) @binding (_)? @binding.value)
(assignment_expression left: (_) @binding)
(foreach_statement left: (_) @binding)
(conditional_expression condition: (_) @choice.when consequence: (_) @choice.then) @choice
(switch_section . (constant_pattern) @choice.when) @choice
(switch_expression_arm . (_) @choice.when) @choice
(initializer_expression
  (initializer_expression . (_) @choice.when . (_) @choice.then .) @choice @choice.row)
(assignment_expression
  left: (element_binding_expression) @choice.when right: (_) @choice.then) @choice @choice.row
(return_statement) @return
[(continue_statement) (break_statement)] @break
[(lambda_expression) (local_function_statement)] @function
[(for_statement) (foreach_statement) (while_statement) (switch_statement)] @loop
(initializer_expression) @listing
