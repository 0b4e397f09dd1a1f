//! Which products a log is from, going by its image's name and its banners.

use std::sync::LazyLock;

use super::PRODUCTS;
use crate::logs::{
    phrases::{PhraseSet, contains_any},
    text::head,
};

/// Banners are looked for in this many lines at each end of a log.
const BANNER_LINES: usize = 20;
const BANNER_BYTES: usize = 300;

static BANNERS: LazyLock<PhraseSet<usize>> = LazyLock::new(|| {
    let products = PRODUCTS.iter().enumerate();
    PhraseSet::new(products.flat_map(|(at, it)| it.banners.iter().map(move |&it| (it, at))))
});

#[derive(Debug, Default)]
pub struct Scope {
    products: Vec<usize>,
}

impl Scope {
    pub fn of(image: Option<&str>, lines: &[&str]) -> Self {
        let name = image.map(short_name).unwrap_or_default();
        let is_named = |&at: &usize| contains_any(&name, PRODUCTS[at].images);
        let mut products: Vec<usize> = (0..PRODUCTS.len()).filter(is_named).collect();
        let (start, rest) = lines.split_at(lines.len().min(BANNER_LINES));
        for line in start.iter().chain(rest.iter().rev().take(BANNER_LINES)) {
            let lower = head(line, BANNER_BYTES).to_ascii_lowercase();
            products.extend(BANNERS.find(&lower).map(|(product, _)| product));
        }
        products.sort_unstable();
        products.dedup();
        Self { products }
    }

    #[cfg(test)]
    pub fn of_every_product() -> Self {
        let products = (0..PRODUCTS.len()).collect();
        Self { products }
    }

    /// What belongs to no product applies to every log.
    pub fn covers(&self, product: Option<usize>) -> bool {
        product.is_none_or(|product| self.products.contains(&product))
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.products.iter().map(|&at| PRODUCTS[at].name).collect()
    }
}

/// `redis` of `mirror:5000/library/redis:7@sha256:…`. Its registry, owner and tag say nothing.
fn short_name(image: &str) -> String {
    let name = image.rsplit('/').next().unwrap_or(image);
    let name = name.split([':', '@']).next().unwrap_or(name);
    name.to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_or_a_banner_names_the_product() {
        let names = |image, lines: &[&str]| Scope::of(image, lines).names();
        for image in ["redis", "mirror:5000/bitnami/Redis:7@sha256:00"] {
            assert_eq!(names(Some(image), &[]), ["redis"]);
        }
        assert_eq!(names(None, &["1:C # Redis is starting"]), ["redis"]);
        for image in ["redis.example.com/redis/shop:redis", "redis-exporter"] {
            assert_eq!(names(Some(image), &["connecting to redis"]), [""; 0]);
        }
    }
}
