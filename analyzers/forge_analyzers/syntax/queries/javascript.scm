(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @body) @method
(field_definition property: (_) @name) @variable
(class_heritage) @bases
