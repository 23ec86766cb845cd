(function_definition) @function
(method_declaration) @method
[(class_declaration) (enum_declaration)] @class
[(interface_declaration) (trait_declaration)] @interface
(namespace_definition name: (_)) @module
[(property_element) (enum_case)] @variable
(const_element . (name) @name) @variable
(program (expression_statement (assignment_expression left: (variable_name) @name) @variable))
[(base_clause) (class_interface_clause)] @bases
(anonymous_class) @scope
[(attribute_list) (visibility_modifier) (static_modifier) (readonly_modifier)] @prefix

(namespace_use_declaration) @import

(comment) @comment
[(string_content) (escape_sequence) (nowdoc_string) (text)] @text
