//! What the index says of each name.

use pegasus_qcc::index::{Index, Role, Shape, Storage};
use pegasus_qcc::{Options, analyse};

fn index_of(text: &str) -> Index {
    analyse("main.qc", &mut |_| Ok(text.into()), &Options::default(), &[]).1
}

/// The source with each mention marked by its symbol's role, and by the line of its definition.
fn marked(text: &str) -> String {
    let (index, mut marked) = (index_of(text), text.to_owned());
    for mention in index.mentions.iter().rev() {
        let symbol = &index.symbols[mention.symbol];
        assert_eq!(text[mention.extent.range()], symbol.name);
        let line = text[..symbol.definition.start as usize].matches('\n').count() + 1;
        let mark = if mention.declares { "!" } else { "" };
        marked.insert_str(mention.extent.end as usize, &format!("<{:?}{line}{mark}>", symbol.role));
    }
    marked
}

#[test]
fn every_name_leads_to_its_definition() {
    let text = "\
.vector origin; entity self; float LIMIT = 3;
$frame run1 run2
#define HEIGHT(e) (e.origin_z + $run2)
#define MINE HEIGHT(self)
void() later;
typedef struct { float low; } range;
enum class Mood { Calm }; enum Size { Small };
float(float origin) f = { range r; r.low = origin; self.origin_x = MINE; return Mood::Calm; };
void() g = [$run1, later] { float LIMIT = Size::Small + Small; f(LIMIT); };
void() later = { f(LIMIT); };
#ifdef MINE
#endif
";
    expect_test::expect![[r#"
        .vector origin<Field1!>; entity self<Global1!>; float LIMIT<Constant1!> = 3;
        $frame run1<Frame2!> run2<Frame2!>
        #define HEIGHT<Macro3!>(e) (e.origin<Field1>_z + $run2<Frame2>)
        #define MINE<Macro4!> HEIGHT<Macro3>(self<Global1>)
        void() later<Function10!>;
        typedef struct { float low<Member6!>; } range<Type6!>;
        enum class Mood<Type7!> { Calm<Member7!> }; enum Size<Type7!> { Small<Constant7!> };
        float(float origin<Parameter8!>) f<Function8!> = { range<Type6> r<Local8!>; r<Local8>.low<Member6> = origin<Parameter8>; self<Global1>.origin<Field1>_x = MINE<Macro4>; return Mood<Type7>::Calm<Member7>; };
        void() g<Function9!> = [$run1<Frame2>, later<Function10>] { float LIMIT<Local9!> = Size<Type7>::Small<Constant7> + Small<Constant7>; f<Function8>(LIMIT<Local9>); };
        void() later<Function10!> = { f<Function8>(LIMIT<Constant1>); };
        #ifdef MINE<Macro4>
        #endif
    "#]].assert_eq(&marked(text));
}

#[test]
fn a_label_belongs_to_its_function() {
    let text = "void() f = { goto end;\nend: ; };\nvoid() g = { end: goto end; };";
    let wanted = "void() f<Function1!> = { goto end<Label2>;\nend<Label2!>: ; };\n\
        void() g<Function3!> = { end<Label3!>: goto end<Label3>; };";
    assert_eq!(marked(text), wanted);
}

#[test]
fn symbols_say_where_their_values_are() {
    let text = "float g; vector(float a, vector b) f = { float c[2]; c[0] = a; return b; };";
    let index = index_of(text);
    let symbol = |name| index.symbols.iter().find(|symbol| symbol.name == name).unwrap();
    assert_eq!(symbol("g").storage, Storage::Global(pegasus_progs::RESERVED_GLOBALS.into()));
    assert_eq!((symbol("b").role, symbol("b").storage), (Role::Parameter, Storage::Offset(1)));
    assert_eq!((symbol("c").role, symbol("c").storage), (Role::Local, Storage::Offset(4)));
    assert!(matches!(index.types[symbol("c").ty.unwrap()].shape, Shape::Array(_, 2)));
    assert!(text[symbol("c").scope.unwrap().range()].starts_with("{ float c"));
    assert_eq!(symbol("c").function, Some(1));
    assert_eq!(symbol("f").parameters, ["a", "b"]);
    assert_eq!(index.types[symbol("f").ty.unwrap()].name, "vector(float, vector)");
}

#[test]
fn a_syntax_error_costs_only_its_statement() {
    let text = "float a;\nvoid() f = { a = ; };\nvoid() g = { a = 1; };\n";
    let index = index_of(text);
    assert_eq!(text[index.unparsed[0].range()].trim(), "a = ;");
    assert!(marked(text).contains("void() f<Function2!>"));
    assert!(marked(text).ends_with("void() g<Function3!> = { a<Global1> = 1; };\n"));
}

#[test]
fn a_macro_that_repeats_a_name_costs_no_more_than_its_length() {
    let text =
        format!("float a;\n#define SUM a{}\nvoid() f = {{ a = SUM; }};", "+a".repeat(50_000));
    assert_eq!(index_of(&text).mentions.len(), 50_001 + 5);
}
