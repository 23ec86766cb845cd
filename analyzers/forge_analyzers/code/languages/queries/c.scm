(comment) @comment

;; outline
; Also read for C++. A @variable whose declarator turns out to be a function's is a function.
(function_definition
  declarator: (function_declarator
    declarator: (identifier) @declarer
    parameters: (parameter_list . (_) . (_) @title .))
  (#match? @declarer "^(TEST|TEST_[FP]|TYPED_TEST)$")) @test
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

[(string_literal) (char_literal)] @quoted

;; constructs
[(string_literal) (char_literal)] @string
(call_expression) @call
(if_statement) @branch
(preproc_ifdef name: (_) @branch.condition . (_) @branch.body) @branch
(parameter_declaration declarator: (_) @parameter)
(init_declarator declarator: (_) @binding)
(declaration declarator: [(identifier) (pointer_declarator)] @binding)
(assignment_expression left: (_) @binding)
(conditional_expression condition: (_) @choice.when consequence: (_) @choice.then) @choice
(case_statement value: (_) @choice.when) @choice
(initializer_list (initializer_list . (_) @choice.when . (_) @choice.then .) @choice @choice.row)
(return_statement) @return
[(continue_statement) (break_statement)] @break
[(for_statement) (while_statement) (switch_statement)] @loop
(initializer_list) @listing
