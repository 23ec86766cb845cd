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

[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @quoted
