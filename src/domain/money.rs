//! Sums and currencies as people write them.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

/// ISO 4217, without funds and metals.
const CODES: &str = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF \
    CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG \
    HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD \
    MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF \
    SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES \
    VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG";
/// More than anything costs in any currency. It keeps arithmetic from overflowing.
const LARGEST: i64 = 1_000_000_000_000;

/// The currencies that are written with `$`.
const DOLLARS: &str = "ARS AUD BBD BMD BND BRL BSD BZD CAD CLP COP CUP CVE DOP FJD GYD HKD JMD KYD LRD MOP MXN NAD NIO NZD \
    SBD SGD SRD TTD TWD USD UYU XCD";
/// Signs that name a currency only where it is already the one in use.
const LOCAL_SIGNS: [(&str, &str); 9] = [
    ("$", DOLLARS),
    ("DOLLARS", DOLLARS),
    ("¥", "CNY"),
    ("KR", "DKK ISK NOK SEK"),
    ("KČ", "CZK"),
    ("FT", "HUF"),
    ("FR", "CHF"),
    ("LEI", "RON"),
    ("PESOS", "ARS CLP COP DOP MXN PHP UYU"),
];
const SIGNS: [(&str, &str); 14] = [
    ("DOLLARS", "USD"),
    ("DÓLARES", "USD"),
    ("POUNDS", "GBP"),
    ("LIBRAS", "GBP"),
    ("€", "EUR"),
    ("$", "USD"),
    ("US$", "USD"),
    ("£", "GBP"),
    ("¥", "JPY"),
    ("₹", "INR"),
    ("R$", "BRL"),
    ("EURO", "EUR"),
    ("EUROS", "EUR"),
    ("ZŁ", "PLN"),
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Money {
    pub amount: Decimal,
    pub currency: String,
}

impl Money {
    /// Reads `300EUR`, `€ 1.299,90` or, if there is a `usual` currency, `300`. That also settles whose `$` is meant.
    pub fn read(text: &str, usual: Option<&str>) -> Result<Self, String> {
        let shown = super::shorten(text, 40);
        let digits = text.trim_matches(|c: char| !c.is_ascii_digit());
        let amount = decimal(digits)
            .filter(|amount| is_a_price(*amount) && !text.contains('-'))
            .ok_or(format!("{shown:?} is not a sum such as 300EUR"))?;
        let currency = match (text.replacen(digits, "", 1).trim(), usual) {
            ("", Some(usual)) => usual.to_owned(),
            (sign, Some(usual)) if is_written_as(usual, sign) => usual.to_owned(),
            ("", None) => return Err(format!("{shown:?} has no currency. Write it as in {digits}EUR")),
            (unit, _) => known_currency(unit)?,
        };
        // These have three decimals, so that 45.500 is not thousands.
        let is_fine = ["BHD", "JOD", "KWD", "OMR", "TND"].contains(&currency.as_str());
        Ok(Self { amount: digits.parse().ok().filter(|_| is_fine).unwrap_or(amount), currency })
    }
}

fn is_written_as(currency: &str, sign: &str) -> bool {
    let sign = sign.trim_end_matches('.').to_uppercase();
    LOCAL_SIGNS.iter().any(|(known, codes)| *known == sign && codes.split(' ').any(|code| code == currency))
}

/// The median of sums that are already sorted.
pub fn median(sorted: &[Decimal]) -> Option<Decimal> {
    Some((sorted.get(sorted.len().checked_sub(1)? / 2)? + sorted.get(sorted.len() / 2)?) / Decimal::TWO)
}

pub fn is_a_price(amount: Decimal) -> bool {
    amount > Decimal::new(1, 3) && amount < LARGEST.into()
}

impl std::fmt::Display for Money {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut amount = self.amount.round_dp(2).normalize();
        amount.rescale(if amount.is_integer() { 0 } else { 2 });
        write!(f, "{} {}", super::grouped(amount, super::Lang::EN), self.currency)
    }
}

/// The units of each currency that one euro bought on a day.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    pub day: chrono::NaiveDate,
    pub per_euro: std::collections::BTreeMap<String, Decimal>,
}

impl Rates {
    pub fn of(&self, currency: &str) -> Option<Decimal> {
        (currency == "EUR").then_some(Decimal::ONE).or(self.per_euro.get(currency).copied())
    }

    /// To the cent.
    pub fn convert(&self, amount: Decimal, from: &str, to: &str) -> Option<Decimal> {
        Some(amount.checked_mul(self.of(to)?)?.checked_div(self.of(from)?)?.round_dp(2))
            .filter(|amount| is_a_price(*amount))
    }
}

pub fn known_currency(text: &str) -> Result<String, String> {
    currency_code(text).ok_or_else(|| {
        format!(
            "{:?} is not a known currency. Give its ISO code, such as EUR, USD or GBP",
            super::shorten(text, 20)
        )
    })
}

/// The ISO 4217 code for a sign or a code.
pub fn currency_code(text: &str) -> Option<String> {
    let text = text.trim().to_uppercase();
    let signed = SIGNS.iter().find(|(sign, _)| *sign == text).map(|(_, code)| (*code).to_owned());
    signed.or(CODES.split(' ').any(|code| code == text).then_some(text))
}

/// `1,299.90`, `1.299,90` or `1 299,9`. A lone mark before three digits sets thousands apart, unless a zero leads.
pub fn decimal(text: &str) -> Option<Decimal> {
    let text = text.trim().replace([' ', '\u{a0}', '\u{202f}', '\'', '’'], "");
    let (whole, fraction) =
        match text.rfind(['.', ',']).map(|at| (&text[..at], &text[at..=at], &text[at + 1..])) {
            Some((before, mark, after))
                if !before.contains(mark)
                    && (after.len() != 3 || before.len() > 3 || before.is_empty() || before == "0") =>
            {
                (before, after)
            }
            _ => (text.as_str(), ""),
        };
    let groups: Vec<&str> = whole.split(['.', ',']).collect();
    let is_sound = groups[1..].iter().all(|group| group.len() == 3)
        && text.contains(char::is_numeric)
        && groups.iter().chain([&fraction]).all(|part| part.bytes().all(|b| b.is_ascii_digit()));
    is_sound.then(|| format!("0{}.{fraction}", groups.concat()).trim_end_matches('.').parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{Lang, grouped};

    #[test]
    fn any_spelling_of_a_sum_reads_back() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2_000 {
            let sum = Decimal::new(random.i64(0..10_i64.pow(random.clone().u32(1..12))), random.u32(0..3));
            for lang in [Lang::EN, "es".parse().unwrap()] {
                assert_eq!(decimal(&grouped(sum, lang)), Some(sum), "{}", grouped(sum, lang));
            }
        }
        assert_eq!(decimal("0.025"), Some(Decimal::new(25, 3)));
        assert_eq!(["", ".", "1,2,3", "-4", "1e9"].map(decimal), [None; 5]);
    }

    #[test]
    fn a_sign_is_the_usual_currency_only_if_that_is_written_so() {
        let currency = |text, usual| Money::read(text, Some(usual)).unwrap().currency;
        assert_eq!(
            [currency("$30", "MXN"), currency("$30", "EUR"), currency("30", "EUR")],
            ["MXN", "USD", "EUR"]
        );
        assert_eq!([currency("¥30", "CNY"), currency("¥30", "EUR")], ["CNY", "JPY"]);
    }
}
