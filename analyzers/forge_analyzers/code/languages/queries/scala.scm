[(comment) (block_comment)] @comment

;; outline
[(function_definition) (function_declaration)] @function
[(class_definition) (object_definition) (enum_definition)] @class
(trait_definition) @interface
(type_definition) @type
(val_definition pattern: (identifier) @name) @variable
(var_definition pattern: (identifier) @name) @variable
(extends_clause type: (_) @base)
(lambda_expression) @scope
(annotation) @annotation
(call_expression
  function: (call_expression function: (identifier) @declarer arguments: (arguments . (_) @name))
  arguments: (_) @body
  (#any-of? @declarer "test" "it" "ignore" "property")) @test
(call_expression
  function: (call_expression function: (identifier) @declarer arguments: (arguments . (_) @name))
  arguments: (_) @body
  (#eq? @declarer "describe")) @suite
(infix_expression
  left: [(string) @name (infix_expression right: (string) @name)]
  operator: (identifier) @declarer
  right: (_) @body
  (#any-of? @declarer "in" "ignore")) @test
(import_declaration) @import
(package_clause name: (_) @package)
[(string) (character_literal)] @quoted

;; constructs
[(string) (character_literal) (interpolated_string)] @string
(interpolation) @interpolation
(parenthesized_expression) @grouping
[(call_expression) (instance_expression)] @call
((infix_expression operator: (identifier) @_verb) @assertion (#match? @_verb "^(should|must)[A-Z]"))
(try_expression
  body: (_) @handler.guarded
  (catch_clause (_ (case_clause pattern: (_) @handler.types body: (_)* @handler.body) @handler)))
(if_expression) @branch
(parameter name: (_) @parameter)
(class_parameter name: (_) @parameter)
(val_definition pattern: (_) @binding)
(var_definition pattern: (_) @binding)
(assignment_expression left: (_) @binding)
(case_clause pattern: (_) @choice.when) @choice
((infix_expression left: (_) @choice.when operator: (_) @_to right: (_) @choice.then) @choice @choice.row
  (#eq? @_to "->"))
(return_expression) @return
(function_definition) @function
(call_expression function: (_) @_maker arguments: (_) @listing (#any-of? @_maker "List" "Seq" "Table"))
