[(line_comment) (block_comment)] @comment

;; outline
[(function_item) (function_signature_item) (macro_definition)] @function
[(struct_item) (enum_item) (union_item)] @class
(trait_item) @interface
[(type_item) (associated_type)] @type
(mod_item) @module
(impl_item type: (_) @name) @extension
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
[(const_item) (static_item) (field_declaration) (enum_variant)] @variable

[(use_declaration) (extern_crate_declaration)] @import

[(string_literal) (raw_string_literal) (char_literal)] @quoted
(attribute_item) @annotation

;; constructs
[(string_literal) (raw_string_literal) (char_literal)] @string
(call_expression) @call
(macro_invocation (token_tree) @call.arguments) @call
(match_expression
  value: (_) @handler.guarded
  body: (match_block
    (match_arm pattern: (_) @_failed value: (_) @handler.body) @handler
    (#match? @_failed "^Err\\(_\\w*\\)$")))
(if_expression) @branch
(parameter pattern: (_) @parameter)
(let_declaration pattern: (_) @binding)
(assignment_expression left: (_) @binding)
(for_expression pattern: (_) @binding)
(match_arm pattern: (_) @choice.when value: (_) @choice.then) @choice
(array_expression (tuple_expression . (_) @choice.when . (_) @choice.then .) @choice @choice.row)
(return_expression) @return
[(continue_expression) (break_expression)] @break
[(closure_expression) (function_item) (async_block)] @function
[(for_expression) (while_expression) (loop_expression)] @loop
(array_expression) @listing
(macro_invocation macro: (_) @_maker (token_tree) @listing (#eq? @_maker "vec"))
