(method) @function
(singleton_method) @method
(class) @class
(module) @extension
(superclass) @bases
(assignment left: [(constant) (class_variable) (global_variable)] @name) @variable

; A wildcard stands for `call`, which is slow to compile.
(_
  method: (identifier) @_callee
  arguments: (argument_list . (_) @name)
  block: (_) @body
  (#match? @_callee "^([fx]?(describe|context)|feature|shared_examples(_for)?|shared_context)$")) @suite
(_
  !receiver
  method: (identifier) @_callee
  arguments: (argument_list . (_) @name)
  block: (_) @body
  (#match? @_callee "^([fx]?(it|specify|example|scenario)|test)$")) @test
(_
  !receiver
  method: (identifier) @_callee @name
  !arguments
  block: (_) @body
  (#any-of? @_callee "it" "specify")) @test

(_
  !receiver
  method: (identifier) @_callee
  arguments: (argument_list . (string) .)
  (#any-of? @_callee "require" "require_relative" "load")) @import

[(comment) (uninterpreted)] @comment
[(string_content) (heredoc_content) (escape_sequence)] @text
