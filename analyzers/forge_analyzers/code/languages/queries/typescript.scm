;; outline
(function_signature) @function
[(method_signature) (abstract_method_signature)] @method
[(abstract_class_declaration) (enum_declaration)] @class
(interface_declaration) @interface
(type_alias_declaration) @type
[(internal_module) (module)] @module
(public_field_definition value: (arrow_function) @body) @method
[(public_field_definition) (enum_assignment)] @variable
(interface_body (property_signature) @variable)
(enum_body (property_identifier) @variable)
[(extends_clause) (implements_clause) (extends_type_clause)] @bases

(import_require_clause) @import

;; constructs
(required_parameter pattern: (identifier) @parameter)
(optional_parameter pattern: (identifier) @parameter)
(required_parameter pattern:
  (object_pattern (shorthand_property_identifier_pattern) @parameter) @parameter.object)
(required_parameter pattern:
  (object_pattern (object_assignment_pattern left: (_) @parameter)) @parameter.object)
