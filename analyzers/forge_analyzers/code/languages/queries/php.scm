(comment) @comment

;; outline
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

(namespace_definition name: (_) @package)
(namespace_use_declaration) @import

[(string_content) (escape_sequence) (nowdoc_string) (text)] @text
(attribute) @annotation

;; constructs
[(string) (encapsed_string) (heredoc) (nowdoc) (text)] @string
(encapsed_string [(variable_name) (member_access_expression) (subscript_expression)] @interpolation)
(encapsed_string (member_call_expression) @interpolation)
(heredoc_body [(variable_name) (member_access_expression) (subscript_expression)] @interpolation)
[
  (function_call_expression)
  (member_call_expression)
  (nullsafe_member_call_expression)
  (scoped_call_expression)
  (object_creation_expression)
  (echo_statement)
] @call
(catch_clause type: (_) @handler.types body: (_) @handler.body) @handler
(if_statement body: (_) @branch.body) @branch
(simple_parameter name: (_) @parameter)
(property_promotion_parameter name: (_) @parameter)
(assignment_expression left: (_) @binding)
(conditional_expression condition: (_) @choice.when body: (_) @choice.then) @choice
(case_statement value: (_) @choice.when) @choice
(match_conditional_expression conditional_expressions: (_) @choice.when) @choice
(array_element_initializer . (_) @choice.when . (_) @choice.then) @choice @choice.row
(return_statement) @return
[(continue_statement) (break_statement)] @break
[(anonymous_function) (method_declaration)] @function
[(for_statement) (foreach_statement) (while_statement) (switch_statement)] @loop
(array_creation_expression) @listing
