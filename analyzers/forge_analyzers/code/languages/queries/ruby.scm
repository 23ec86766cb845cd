[(comment) (uninterpreted)] @comment

;; outline
(module body: (_ (method) @method))
(method) @function
(singleton_method) @method
(class) @class
(module) @module
(superclass) @bases
(assignment left: [(constant) (class_variable) (global_variable)] @name) @variable

; A wildcard stands for `call`, which is slow to compile.
(_
  method: (identifier) @declarer
  arguments: (argument_list . [(constant) (scope_resolution)] @title)
  block: (_) @body
  (#match? @declarer "^[fx]?(describe|context)$")) @suite
(_
  method: (identifier) @declarer
  arguments: (argument_list . (_) @name)
  block: (_) @body
  (#match? @declarer "^([fx]?(describe|context)|feature|shared_examples(_for)?|shared_context)$")) @suite
(_
  !receiver
  method: (identifier) @declarer
  arguments: (argument_list . (_) @name)
  block: (_) @body
  (#match? @declarer "^([fx]?(it|specify|example|scenario)|test)$")) @test
(_
  !receiver
  method: (identifier) @declarer @name
  !arguments
  block: (_) @body
  (#any-of? @declarer "it" "specify")) @test

(_
  !receiver
  method: (identifier) @_callee
  arguments: (argument_list . (string) .)
  (#any-of? @_callee "require" "require_relative" "load")) @import

[(string_content) (heredoc_content) (escape_sequence)] @text

;; constructs
[(string) (heredoc_body) (regex)] @string
(interpolation) @interpolation
(call) @call
(call !arguments block: (_) @call.arguments) @call
; A bare word is a variable or a call, and these are calls.
((identifier) @call (#any-of? @call "byebug" "debugger" "skip" "pending"))
(rescue) @handler
(rescue exceptions: (_) @handler.types) @handler
(rescue body: (_) @handler.body) @handler
(rescue_modifier body: (_) @handler.guarded handler: (_) @handler.body) @handler
[(if) (elsif)] @branch
(if_modifier body: (_) @branch.body) @branch
(method_parameters (identifier) @parameter)
(optional_parameter name: (_) @parameter)
(keyword_parameter name: (_) @parameter value: (_)? @parameter.default)
(assignment left: (_) @binding)
(block_parameters (identifier) @binding)
(conditional condition: (_) @choice.when consequence: (_) @choice.then) @choice
(when pattern: (_) @choice.when body: (_) @choice.then) @choice
(in_clause pattern: (_) @choice.when body: (_) @choice.then) @choice
(pair key: (_) @choice.when value: (_) @choice.then) @choice @choice.row
(return) @return
[(next) (break)] @break
[(method) (lambda)] @function
[(block) (do_block) (while) (for)] @loop
[(array) (hash)] @listing
