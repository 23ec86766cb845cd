; Also read for C++. A @variable whose declarator turns out to be a function's is a function.
[(function_definition) (preproc_function_def)] @function
(struct_specifier name: (_) body: (_)) @class
(union_specifier name: (_) body: (_)) @class
(enum_specifier name: (_) body: (_)) @class
(type_definition type: (_ !name body: (_) @body)) @class
(type_definition) @type
(declaration) @variable
(field_declaration declarator: (_)) @variable
[(enumerator) (preproc_def)] @variable
(declaration "," . declarator: (_) @variable)
(field_declaration "," . declarator: (_) @variable)

(preproc_include) @import

(comment) @comment
[(string_literal) (char_literal)] @quoted
