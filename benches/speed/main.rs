//! Times Quarry beside its baselines in one process, and prints the tables of docs/speed.md.
//!
//! Each argument selects the table with that name, or the comparison rows whose names contain it.
//! With no arguments, every table is printed.

mod baseline_grid;
mod baseline_parry;
mod browser;
mod casts;
mod character_step;
mod combat_scenario;
mod comparison;
mod comparison_table;
mod craters;
mod interfaces;
mod kinds;
mod memory;
mod pathfinding;
mod rollback;
mod scaling;
mod ticks;
mod timing;

struct Table {
    name: &'static str,
    print: fn(),
}

const TABLES: [Table; 4] = [
    Table { name: "interfaces", print: interfaces::print_table },
    Table { name: "growth", print: scaling::print_table },
    Table { name: "rollback", print: rollback::print_table },
    Table { name: "kinds", print: kinds::print_table },
];

fn main() {
    // Cargo adds the option `--bench`.
    let filters: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    comparison_table::print_table(|row_name| {
        filters.is_empty() || filters.iter().any(|filter| row_name.contains(filter))
    });
    for table in TABLES {
        if filters.is_empty() || filters.iter().any(|filter| filter == table.name) {
            (table.print)();
            println!();
        }
    }
}
