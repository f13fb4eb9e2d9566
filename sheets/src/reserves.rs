//! Reserves as a saleroom writes them: "100", "100 firm", "100 disc".

use gavel_proto::{Money, Percent};

use crate::{
    Cell,
    amounts::Notation,
    text::{Vocabulary, words},
};

const LONGEST_BYTES: usize = 80;
const FIRM: Vocabulary = Vocabulary("f firm fix fixed fest ferme vast");
const DISCRETION: Vocabulary = Vocabulary(
    "d wd w_d dis disc discr discretion discretionary with_disc with_discretion w_disc auctioneers_discretion \
     auctioneer_s_discretion ermessen mit_ermessen avec_discretion",
);

pub struct Reserve {
    pub amount: Money,
    pub discretion: Discretion,
}

/// What a remark says of how far below the reserve the auctioneer may sell.
#[derive(Clone, Copy)]
pub enum Discretion {
    Unstated,
    Firm,
    Some,
    Share(Percent),
}

pub fn read(cell: &Cell, notation: &Notation) -> Result<Reserve, String> {
    match notation.read(cell) {
        Ok(amount) => Ok(Reserve { amount, discretion: Discretion::Unstated }),
        Err(fault) => {
            let (amount, discretion) = split_remark(cell.text()).ok_or(fault)?;
            Ok(Reserve { amount: notation.read(&Cell::of_text(amount))?, discretion })
        }
    }
}

/// The amount before a remark that is known, and what that remark says.
fn split_remark(text: &str) -> Option<(&str, Discretion)> {
    if text.len() > LONGEST_BYTES {
        return None;
    }
    // "100 disc 10%" says how much.
    let without_share = text.trim_end_matches(')').strip_suffix('%').map_or(text, |before_sign| {
        before_sign.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.')
    });
    let share = text[without_share.len()..].trim_end_matches([')', '%']).parse().ok();
    without_share.char_indices().find_map(|(at, letter)| {
        let (amount, remark) = without_share.split_at(at);
        let begins_a_word = letter.is_alphabetic() && !amount.ends_with(char::is_alphabetic);
        let remark = words(remark);
        let has_discretion = DISCRETION.has_phrase(&remark);
        let is_known = has_discretion || (FIRM.has_phrase(&remark) && without_share == text);
        let has_amount = amount.contains(|letter: char| letter.is_ascii_digit());
        let discretion =
            if has_discretion { share.map_or(Discretion::Some, Discretion::Share) } else { Discretion::Firm };
        (begins_a_word && is_known && has_amount)
            .then(|| (amount.trim_end_matches([' ', '(', ',', '-', '/']), discretion))
    })
}
