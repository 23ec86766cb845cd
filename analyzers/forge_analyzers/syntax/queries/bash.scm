(function_definition) @function
; `LANG=C sort` sets nothing beyond that command.
(command (variable_assignment) @scope)
(variable_assignment name: (variable_name)) @variable

(command name: (command_name) @_command (#any-of? @_command "source" ".")) @import

(comment) @comment
[(string_content) (heredoc_content)] @text
((heredoc_body) @text (#not-match? @text "[$`]"))
(heredoc_redirect (heredoc_start) @_start (heredoc_body) @text (#match? @_start "^['\"\\\\]"))
[(raw_string) (ansi_c_string)] @quoted
