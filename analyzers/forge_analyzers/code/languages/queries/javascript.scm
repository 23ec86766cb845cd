;; outline
(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @body) @method
(field_definition property: (_) @name) @variable
(class_heritage) @bases

;; constructs
(formal_parameters (identifier) @parameter)
(formal_parameters (assignment_pattern left: (identifier) @parameter))
(formal_parameters
  (object_pattern (shorthand_property_identifier_pattern) @parameter) @parameter.object)
(formal_parameters
  (object_pattern (object_assignment_pattern left: (_) @parameter)) @parameter.object)
(formal_parameters
  (assignment_pattern left: (object_pattern (object_assignment_pattern left: (_) @parameter)) @parameter.object))
