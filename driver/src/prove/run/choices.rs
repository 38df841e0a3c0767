//! Goes through all sequences of choices, depth first.

#[derive(Default)]
pub struct Choices {
    /// What was taken, and of how many.
    made: Vec<(usize, usize)>,
    replayed: usize,
}

impl Choices {
    /// One of some possibilities, of which there is at least one.
    pub fn pick(&mut self, count: usize) -> usize {
        if self.replayed == self.made.len() {
            self.made.push((0, count));
        }
        self.replayed += 1;
        self.made[self.replayed - 1].0
    }

    /// Moves on to the next sequence, if there is one.
    pub fn advance(&mut self) -> bool {
        self.replayed = 0;
        while let Some((taken, count)) = self.made.pop() {
            if taken + 1 < count {
                self.made.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}
