; There is an action for each slide, which names the cells passed, entered and left.
(define (domain puzzle)
  (:requirements :strips :action-costs)
  (:constants CONSTANTS)
  (:predicates (at ?car ?cell) (free ?cell))
  (:functions (total-cost))
  ACTIONS)
