(class_specifier name: (_) body: (_)) @class
(namespace_definition name: (_)) @module
[(alias_declaration) (concept_definition)] @type
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(lambda_expression) @scope
["template" (template_parameter_list) (requires_clause)] @prefix

(raw_string_content) @text
