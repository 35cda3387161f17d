; There is an action for each disc, which names the smaller ones.
(define (domain puzzle)
  (:requirements :strips :negative-preconditions :action-costs)
  (:constants CONSTANTS)
  (:predicates (on ?disc ?peg) (differ ?a ?b))
  (:functions (total-cost))
  ACTIONS)
