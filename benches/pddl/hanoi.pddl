; There is an action for each disc, which names the smaller ones. `off` is a fact of its own, since
; the translator would multiply out every negated `on`.
(define (domain puzzle)
  (:requirements :strips :action-costs)
  (:constants CONSTANTS)
  (:predicates (on ?disc ?peg) (off ?disc ?peg) (differ ?a ?b))
  (:functions (total-cost))
  ACTIONS)
