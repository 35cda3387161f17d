; The cells are filled in a fixed order, each being the one with the most filled neighbours by then.
(define (domain puzzle)
  (:requirements :strips :action-costs)
  (:predicates (due ?cell) (lies ?cell ?row ?col ?box ?next) (lacks ?unit ?digit))
  (:functions (total-cost) (loss ?cell ?digit))
  (:action fill
    :parameters (?cell ?row ?col ?box ?next ?digit)
    :precondition (and (due ?cell) (lies ?cell ?row ?col ?box ?next)
                       (lacks ?row ?digit) (lacks ?col ?digit) (lacks ?box ?digit))
    :effect (and (due ?next) (not (due ?cell))
                 (not (lacks ?row ?digit)) (not (lacks ?col ?digit)) (not (lacks ?box ?digit))
                 (increase (total-cost) (loss ?cell ?digit)))))
