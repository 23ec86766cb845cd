[(line_comment) (block_comment)] @comment

;; outline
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

[(string_content) (escape_sequence)] @text
(character_literal) @quoted
(annotation) @annotation
(package_header (qualified_identifier) @package)

;; constructs
[(string_literal) (multiline_string_literal) (character_literal)] @string
(interpolation) @interpolation
(call_expression [(value_arguments) (annotated_lambda)] @call.arguments) @call
((infix_expression . (_) . (identifier) @_verb) @assertion (#match? @_verb "^should[A-Z]"))
(catch_block (user_type) @handler.types (block) @handler.body) @handler
(if_expression condition: (_) . (_) @branch.body) @branch
(parameter . (identifier) @parameter)
(class_parameter (identifier) @parameter)
(variable_declaration . (identifier) @binding)
(property_declaration (variable_declaration . (identifier) @binding) "=" . (_) @binding.value)
(assignment left: (_) @binding)
(when_entry condition: (_) @choice.when) @choice
((infix_expression . (_) @choice.when . (identifier) @_to . (_) @choice.then) @choice @choice.row
  (#eq? @_to "to"))
(return_expression) @return
[(lambda_literal) (function_declaration)] @function
(collection_literal) @listing
(call_expression . (identifier) @_maker (value_arguments) @listing (#match? @_maker "^(list|array|map)Of$"))
