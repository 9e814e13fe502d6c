package backup

// Rest is rest, whose long waits no test database is large enough to cause.
var Rest = rest
