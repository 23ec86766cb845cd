(comment) @comment
(expression_statement . (string) @comment .)

;; outline
(function_definition) @function
(class_definition) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(type_alias_statement left: (_) @name) @type
(assignment left: (identifier) @name) @variable
(assignment left: (pattern_list (identifier) @variable))

[(import_statement) (import_from_statement) (future_import_statement)] @import

(string_content) @text
(decorator) @annotation

;; constructs
(string) @string
(interpolation) @interpolation
(parenthesized_expression) @grouping
[(call) (assert_statement)] @call
(except_clause (block) @handler.body) @handler
(except_clause value: (_) @handler.types) @handler
(with_statement
  (with_clause
    (with_item
      value: (call function: (_) @_manager arguments: (_) @handler.types) @handler))
  body: (_) @handler.guarded
  (#any-of? @_manager "suppress" "contextlib.suppress"))
[(if_statement) (elif_clause)] @branch
(parameters (identifier) @parameter)
(typed_parameter . (identifier) @parameter)
(default_parameter name: (_) @parameter)
(typed_default_parameter name: (_) @parameter)
[(list_splat_pattern (identifier) @parameter) (dictionary_splat_pattern (identifier) @parameter)]
(assignment left: (_) @binding)
(named_expression name: (_) @binding)
(for_statement left: (_) @binding)
(for_in_clause left: (_) @binding)
(as_pattern_target (_) @binding)
(conditional_expression . (_) @choice.then . (_) @choice.when) @choice
(case_clause (case_pattern) @choice.when consequence: (_) @choice.then) @choice
(pair key: (_) @choice.when value: (_) @choice.then) @choice @choice.row
(return_statement) @return
[(continue_statement) (break_statement)] @break
(function_definition) @function
[(for_statement) (while_statement)] @loop
[(list) (tuple) (set) (dictionary)] @listing
