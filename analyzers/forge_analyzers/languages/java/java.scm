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
