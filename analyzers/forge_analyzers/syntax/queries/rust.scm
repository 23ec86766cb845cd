[(function_item) (function_signature_item) (macro_definition)] @function
[(struct_item) (enum_item) (union_item)] @class
(trait_item) @interface
[(type_item) (associated_type)] @type
(mod_item) @module
(impl_item type: (_) @name) @extension
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
[(const_item) (static_item) (field_declaration) (enum_variant)] @variable
(attribute_item) @prefix

[(use_declaration) (extern_crate_declaration)] @import

[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @quoted
