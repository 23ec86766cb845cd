[(line_comment) (block_comment)] @comment

;; outline
[(class_declaration) (enum_declaration) (record_declaration)] @class
[(interface_declaration) (annotation_type_declaration)] @interface
[
  (method_declaration)
  (constructor_declaration)
  (compact_constructor_declaration)
  (annotation_type_element_declaration)
] @method
(field_declaration type: (_) . declarator: (variable_declarator name: (_) @name)) @variable
(field_declaration "," . declarator: (variable_declarator) @variable)
(constant_declaration declarator: (variable_declarator) @variable)
(enum_constant) @variable
(record_declaration parameters: (formal_parameters (formal_parameter) @variable))
(superclass) @bases
(super_interfaces (type_list) @bases)
(extends_interfaces (type_list) @bases)

(import_declaration) @import

[(string_literal) (character_literal)] @quoted
[(annotation) (marker_annotation)] @annotation
(package_declaration [(identifier) (scoped_identifier)] @package)

;; constructs
[(string_literal) (character_literal)] @string
[(method_invocation) (object_creation_expression) (assert_statement)] @call
(catch_clause (catch_formal_parameter (catch_type) @handler.types) body: (_) @handler.body) @handler
(if_statement) @branch
(formal_parameter name: (_) @parameter)
(variable_declarator name: (_) @binding)
(assignment_expression left: (_) @binding)
(enhanced_for_statement name: (_) @binding)
(ternary_expression condition: (_) @choice.when consequence: (_) @choice.then) @choice
(switch_block_statement_group . (switch_label) @choice.when) @choice
(switch_rule (switch_label) @choice.when) @choice
(method_invocation
  object: (_) @_map
  arguments: (argument_list (_) @choice.when @choice @choice.row . (_) @choice.then)
  (#eq? @_map "Map"))
(return_statement) @return
[(continue_statement) (break_statement)] @break
[(lambda_expression) (method_declaration)] @function
[(for_statement) (enhanced_for_statement) (while_statement) (switch_expression)] @loop
[(array_initializer) (element_value_array_initializer)] @listing
(method_invocation name: (_) @_maker arguments: (_) @listing (#any-of? @_maker "of" "asList"))
