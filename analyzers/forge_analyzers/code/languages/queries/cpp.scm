;; outline
(class_specifier name: (_) body: (_)) @class
(namespace_definition name: (_)) @module
[(alias_declaration) (concept_definition)] @type
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(lambda_expression) @scope
["template" (template_parameter_list) (requires_clause)] @prefix

(raw_string_content) @text
(attribute_declaration) @annotation

;; constructs
(raw_string_literal) @string
(expression_statement (binary_expression operator: "<<") @call)
(catch_clause parameters: (_) @handler.types body: (_) @handler.body) @handler
(optional_parameter_declaration declarator: (_) @parameter)
(for_range_loop declarator: (_) @binding)
(lambda_expression) @function
(for_range_loop) @loop
