// Comparison and selection. See the package's documentation for the notation.

//@ where bool integer float vector
$toI($a) != ($I)(0) ? $b : $c

//@ where bool integer float complex
$a ? $b : $c

//@ less bool integer float
$bool($a < $b)

//@ less_equal bool integer float
$bool($a <= $b)

//@ greater bool integer float
$bool($a > $b)

//@ greater_equal bool integer float
$bool($a >= $b)

//@ equal bool integer float
$bool($a == $b)

//@ not_equal bool integer float
$bool($a != $b)

//@ minimum bool integer
min($a, $b)

//@ fmin bool integer
min($a, $b)

//@ maximum bool integer
max($a, $b)

//@ fmax bool integer
max($a, $b)

//@ minimum float
$a < $b || $a != $a ? $a : $b

//@ maximum float
$a > $b || $a != $a ? $a : $b

//@ fmin float
$a < $b || $b != $b ? $a : $b

//@ fmax float
$a > $b || $b != $b ? $a : $b
