(comment) @comment

;; outline
(function_definition) @function
; `LANG=C sort` sets nothing beyond that command.
(command (variable_assignment) @scope)
(variable_assignment name: (variable_name)) @variable

(command name: (command_name) @_command (#any-of? @_command "source" ".")) @import

[(string_content) (heredoc_content)] @text
((heredoc_body) @text (#not-match? @text "[$`]"))
(heredoc_redirect (heredoc_start) @_start (heredoc_body) @text (#match? @_start "^['\"\\\\]"))
[(raw_string) (ansi_c_string)] @quoted

;; constructs
[(string) (raw_string) (ansi_c_string) (heredoc_body)] @string
[(simple_expansion) (expansion) (command_substitution) (arithmetic_expansion)] @interpolation
(command name: (_) argument: (_)* @call.arguments) @call
(if_statement condition: (_) @branch.condition "then" . (_) @branch.body) @branch
(variable_assignment name: (variable_name) @binding)
(for_statement variable: (_) @binding)
(case_item value: (_) @choice.when) @choice
((command name: (_) @_name) @return (#eq? @_name "return"))
