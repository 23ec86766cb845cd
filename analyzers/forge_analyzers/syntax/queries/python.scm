(function_definition) @function
(class_definition) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(type_alias_statement left: (_) @name) @type
(assignment left: (identifier) @name) @variable
(assignment left: (pattern_list (identifier) @variable))
(decorator) @prefix

[(import_statement) (import_from_statement) (future_import_statement)] @import

(comment) @comment
(expression_statement . (string) @comment .)
(string_content) @text
