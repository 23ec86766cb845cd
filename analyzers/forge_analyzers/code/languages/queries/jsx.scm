;; outline
(jsx_text) @text

;; constructs
(jsx_text) @string
