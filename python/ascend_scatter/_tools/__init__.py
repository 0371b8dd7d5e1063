"""What the command and the benchmarks use. No public function needs it."""
