(class_declaration "interface" (class_body)? @body) @interface
(class_declaration [(class_body) (enum_class_body)]? @body) @class
(object_declaration (class_body)? @body) @class
(function_declaration (function_body)? @body) @function
(secondary_constructor "constructor" @name) @method
(type_alias type: (identifier) @name) @type
(property_declaration (variable_declaration (identifier) @name)) @variable
(class_parameter ["val" "var"] . (identifier) @name) @variable
(enum_entry (identifier) @name) @variable
(delegation_specifier [(user_type) (constructor_invocation)] @base)
(explicit_delegation . (_) @base)
[(lambda_literal) (anonymous_function) (anonymous_initializer) (getter) (setter) (object_literal)] @scope

(import) @import

[(line_comment) (block_comment)] @comment
[(string_content) (escape_sequence)] @text
(character_literal) @quoted
