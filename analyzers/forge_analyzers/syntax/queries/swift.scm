; Single nodes only: this grammar is so large that a nested pattern is slow to compile.
((class_declaration) @extension (#match? @extension "^[^{]*?\\bextension\\s"))
(class_declaration) @class
(protocol_declaration) @interface
[(function_declaration) (protocol_function_declaration)] @function
(init_declaration "init" @name) @method
[(typealias_declaration) (associatedtype_declaration)] @type
[(property_declaration) (protocol_property_declaration) (enum_entry)] @variable
(inheritance_specifier) @base
(statements) @scope

(import_declaration) @import

[(comment) (multiline_comment)] @comment
[(line_str_text) (multi_line_str_text) (str_escaped_char) (raw_str_part)] @text
(raw_str_end_part) @quoted
