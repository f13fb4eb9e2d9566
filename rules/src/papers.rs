//! A seller's statement, written out for printing.

mod consigning;

use gavel_proto::{
    Amount, Money,
    lot::LotState,
    paper::{Paper, Table},
    statement::{Statement, StatementLine},
};
use gavel_words::{Words, say};

pub use self::consigning::{Scales, estimate, notes_of_charges, receipt_columns, reserve};
use crate::charges::flat_rate;

/// `tax_name` is for a statement of format 2, which kept no settings.
pub fn paper(statement: &Statement, tax_name: &str) -> Paper {
    let words = Words::english();
    let number = statement.number.as_deref().unwrap_or_default();
    let tax_name = statement.settings.as_ref().map_or(tax_name, |settings| &settings.tax_name);
    Paper {
        title: say!(words, document_statement_title, number),
        at: statement.as_at,
        time_zone: statement.time_zone.clone(),
        rehearsal: statement.rehearsal,
        house: statement.house.clone(),
        name: statement.name.clone(),
        address: statement.address.clone(),
        facts: vec![
            (say!(words, document_seller), statement.seller.clone()),
            (say!(words, document_sale), statement.sale_title.clone()),
            (say!(words, document_date), statement.as_at.written_date(&statement.time_zone)),
        ],
        tables: vec![
            lot_table(words, statement, &say!(words, document_taken_back), &statement.taken_back, |amount| -amount),
            lot_table(words, statement, "", &statement.lots, |amount| amount),
            expense_table(words, statement),
        ],
        totals: totals(words, statement, tax_name),
        tables_after: vec![waiting_table(words, statement)],
        notes: Vec::new(),
        signature: None,
        settings: statement.settings.clone(),
        labels: Vec::new(),
    }
}

fn result_in_words(result: Option<LotState>) -> String {
    let words = Words::english();
    match result {
        Some(LotState::Sold) => say!(words, document_result_sold),
        Some(LotState::Passed) => say!(words, document_result_unsold),
        Some(LotState::Withdrawn) => say!(words, document_result_withdrawn),
        _ => say!(words, document_result_pending),
    }
}

fn lot_table(
    words: &Words,
    statement: &Statement,
    heading: &str,
    lots: &[StatementLine],
    sign: fn(Amount) -> Amount,
) -> Table {
    let charges = |lot: &StatementLine| lot.fee + lot.insurance + lot.tax;
    let has_charges = statement.lots.iter().chain(&statement.taken_back).any(|lot| charges(lot) > Money::ZERO);
    let written = |amount: Amount| statement.currency.written(sign(amount));
    let or_dash = |is_shown: bool, text: String| if is_shown { text } else { "–".into() };

    let mut columns = vec![
        say!(words, document_lot),
        say!(words, document_description),
        say!(words, document_result),
        say!(words, document_hammer),
        say!(words, document_rate),
        say!(words, document_commission),
    ];
    if has_charges {
        columns.push(say!(words, document_charges));
    }
    columns.push(say!(words, document_due));

    let rows = lots.iter().map(|lot| {
        let is_sold = lot.result == Some(LotState::Sold);
        let rate = match flat_rate(lot) {
            Some(percent) => say!(words, document_percent, percent = percent.to_string()),
            None => say!(words, document_scale),
        };
        let mut row = vec![
            lot.lot.to_string(),
            lot.title.clone(),
            result_in_words(lot.result),
            or_dash(is_sold, written(lot.hammer.into())),
            or_dash(is_sold, rate),
            or_dash(is_sold, written(lot.commission.into())),
        ];
        if has_charges {
            row.push(or_dash(charges(lot) > Money::ZERO, written(charges(lot).into())));
        }
        row.push(or_dash(is_sold || lot.due() != Amount::ZERO, written(lot.due())));
        row
    });
    Table::new(heading, columns, 3, rows)
}

fn expense_table(words: &Words, statement: &Statement) -> Table {
    let columns = [String::new(), say!(words, document_description), say!(words, document_charge)];
    let rows = statement.expenses.iter().map(|line| {
        let kind = if line.amount < Amount::ZERO { say!(words, document_expense_cancelled) } else { String::new() };
        vec![kind, line.description.clone(), statement.currency.written(line.amount)]
    });
    Table::new(&say!(words, document_expenses), columns, 2, rows)
}

fn waiting_table(words: &Words, statement: &Statement) -> Table {
    let columns = [say!(words, document_lot), say!(words, document_description), say!(words, document_hammer)];
    let rows = statement
        .waiting
        .iter()
        .map(|(lot, (title, hammer))| vec![lot.to_string(), title.clone(), statement.currency.written(*hammer)]);
    Table::new(&say!(words, document_waiting), columns, 2, rows)
}

fn totals(words: &Words, statement: &Statement, tax: &str) -> Vec<(String, String)> {
    let taxed = statement.lots.iter().chain(&statement.taken_back).filter(|lot| !lot.tax.is_zero());
    let taxed_expenses = statement.expenses.iter().filter(|line| line.tax != Amount::ZERO);
    let mut rates = taxed.map(|lot| lot.tax_percent).chain(taxed_expenses.map(|line| line.tax_percent));
    let tax_label = match rates.next() {
        Some(first) if rates.all(|rate| rate == first) => {
            say!(words, document_tax_on_charges_at, tax, percent = first.to_string())
        }
        _ => say!(words, document_tax_on_charges, tax),
    };
    let deductions = [
        (say!(words, document_commission), -statement.total(|lot| lot.commission)),
        (say!(words, document_lot_fees), -statement.total(|lot| lot.fee)),
        (say!(words, document_insurance), -statement.total(|lot| lot.insurance)),
        (say!(words, document_expenses), -statement.expenses.iter().map(|line| line.amount).sum::<Amount>()),
        (tax_label, -(statement.total(|lot| lot.tax) + statement.expenses.iter().map(|line| line.tax).sum::<Amount>())),
    ];

    let mut totals = vec![(say!(words, document_hammer_prices), statement.total(|lot| lot.hammer))];
    totals.extend(deductions.into_iter().filter(|(_, amount)| *amount != Amount::ZERO));
    let due = statement.due();
    if due < Amount::ZERO {
        totals.push((say!(words, document_due_from_you), -due));
    } else {
        totals.push((say!(words, document_due_to_you), due));
    }
    if !statement.set_off.is_zero() {
        totals.push((say!(words, document_set_off), -Amount::from(statement.set_off)));
        totals.push((say!(words, document_to_be_paid), due - statement.set_off));
    }
    totals.into_iter().map(|(label, amount)| (label, statement.currency.written(amount))).collect()
}
