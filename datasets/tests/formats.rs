//! Particular files: what each is read as, or why it is refused.

mod common;

use common::{check, detected, outcome};
use tpbench_datasets::read::{self, Decimal, Format, Options};

#[test]
fn spreadsheets_pandas_r_and_numpy_give_the_same_samples() {
    let texts = [
        "sep=;\nin;out\n0;5\n1;6,5\n0;7\n;\n;\n",
        ",input,output\n0,0,5\n1,1,6.5\n2,0,7\n",
        "Unnamed: 0,a,b\n0,0,5\n4,1,6.5\n9,0,7\n",
        "\"\",\"x\",\"y\"\n\"1\",0,5\n\"2\",1,6.5\n\"3\",0,7\n",
        "\"x\" \"y\"\n\"1\" 0 5\n\"2\" 1 6.5\n\"3\" 0 7\n",
        "trial,key,t\n1,0,5\n2,1,6.5\n3,0,7\n",
        "# output input\n5.0e+00 0.000e+00\n6.5e+00 1.000e+00\n7.0e+00 0.000e+00\n",
        "cycles\tsecret\n5\t0\n6,5\t1\n7\t0\n",
        ",input,,output,\n,0,,5,\n,1,,6.5,\n,0,,7,\n",
        "input,\"time\n(ns)\"\n0,5\n1,\"6,5\"\n0,7",
        "0 5\n1 6,5\n0 7\n",
    ];
    detected(&texts.map(|text| (text, "0=5 1=6.5 0=7")));
    assert_eq!(
        outcome(b"in;\xb5s\n\xe9;1\n\xe8;2\n", &Options::default()),
        r"\xe9=1 \xe8=2"
    );
}

#[test]
fn whatever_is_left_out_is_reported() {
    detected(&[
        (
            "My run\nSamples,2\ninput,output\n0,5\n0,6\n",
            "0=5 0=6 ! …titles: 1, 2",
        ),
        ("input,output\n,ns\n0,5\n0,6\n", "0=5 0=6 ! …titles: 2"),
        (
            "input,output,core\n0,5,1\n0,5,2\n",
            "0=5 0=5 ! …leaves out `core`…",
        ),
        ("a,5\n#a,6\na,7\n", "a=5 a=7 ! comments…from line 2…"),
    ]);
}

#[test]
fn labels_keep_their_text() {
    detected(&[
        ("hit,5\nmiss,6\nhit,7\n", "hit=5 miss=6 hit=7"),
        (
            "k,t\n\"a, \"\"b\"\"\",5\nc d,6\nc d,7\n",
            "a, \"b\"=5 c d=6 c d=7",
        ),
        (
            "1e2 5\n100 6\n-1 7\n0.50 8\n0.5 9\n",
            "1e2=5 100=6 -1=7 0.50=8 0.5=9",
        ),
        ("0,5\nidle,6\n0,7\nidle,8\n", "0=5 idle=6 0=7 idle=8"),
        ("4294967295,5\n4294967295,6\n", "4294967295=5 4294967295=6"),
    ]);
}

#[test]
fn thousands_never_pass_for_decimals() {
    detected(&[
        (
            "0;987\n0;1,234\n",
            "f:2: the output `1,234` is ambiguous…--decimal…",
        ),
        ("0;987\n0;1.234\n", "f:2: the output `1.234` is ambiguous…"),
        (
            "0,987\n0,\"1,234\"\n",
            "f:2: the output `1,234` is ambiguous…",
        ),
        ("0;1,234\n0;1,235\n", "0=1.234 0=1.235 ! …only their scale…"),
        ("0;1,234\n0;1,5\n", "0=1.234 0=1.5"),
        ("0;1,234\n0;1,234,567\n", "0=1234 0=1234567"),
        ("0;1.234\n0;1.234,5\n0;1 234\n", "0=1234 0=1234.5 0=1234"),
        ("0,1.234\n0,2\n", "0=1.234 0=2"),
        ("0;1,5\n0;1.5\n", "f:2: the output `1.5` does not use…"),
        (
            "input;output;count\n0;5;1.000\n",
            "f:2: the count `1.000` is ambiguous…",
        ),
        (
            &("0;1,234\n".repeat(300) + "0;1,234,567\n"),
            "f:1: the output `1,234` is ambiguous…",
        ),
    ]);
    for (decimal, expected) in [
        (Decimal::Point, "0=987 0=1234"),
        (Decimal::Comma, "0=987 0=1.234"),
    ] {
        let options = Options {
            decimal: Some(decimal),
            ..Options::default()
        };
        check(&options, &[("0;987\n0;1,234\n", expected)]);
    }
}

#[test]
fn a_bad_line_is_named_and_never_skipped() {
    detected(&[
        ("a,b\n\n1,x\n", "f:3: the output `x`…"),
        ("1,2\n1,3\na,b\n", "f:3: the output `b`…"),
        ("1x 2y\n1 2\n", "f:1: the output `2y`…"),
        ("nan nan\n1 2\n", "f:1: the input `nan`…"),
        ("hit,1\nmiss,oops\nmiss,2\n", "f:2: the output `oops`…"),
        ("1,2\n1,3\n1x,4\n", "f:3: the input `1x`…"),
        ("a,2\na,3\nTotal,5\n", "f:3: `Total` is a summary…"),
        (
            ",a,b\n0,1,5\n1,1,6\nmean,1,5.5\n",
            "f:4: `mean` is a summary…",
        ),
        ("1,2\n,3\n1,4\n", "f:2: the input `` is a missing…"),
        ("1,2\n1,3\n1,4,5\n", "f:3: expected 2 columns, found 3…"),
        ("a,b\n1,2\na,b\n1,2\n", "f:3: the header comes again…"),
        ("1,2\n\"1,3\n1,4\n", "f:2: a quote is never closed…"),
        ("1,9007199254740993\n", "f:1: …rounding could hide a leak…"),
        ("1,2\n#DIV/0!,3\n", "f:2: the input `#DIV/0!` is a missing…"),
        ("input,output,count\n", "f holds no samples…"),
        ("5\n6\n", "f:1: expected 2 columns, found 1…"),
        ("1\0,\x002\0", "f:1: …UTF-16 without a byte-order mark…"),
        ("PK\x03\x04", "f: this is a workbook…"),
        ("", "f holds no samples…"),
        ("input,output\n", "f holds no samples…"),
    ]);
}

#[test]
fn an_ambiguous_table_names_the_remedy() {
    detected(&[
        ("0,5,3\n1,5,4\n", "f:1: …`column 3` are ambiguous…--format…"),
        ("a,1,2,3\nb,4,5,6\n", "f:1: …`column 4` are ambiguous…"),
        (
            "input,output\n0,12,5\n0,13,5\n",
            "f:2: …`column 3` are ambiguous…",
        ),
        (
            "a,b,c\n0,5,3\n1,5,4\n",
            "f:1: the columns `a`, `b`, `c` are ambiguous…--input-column…",
        ),
        (
            "input,output,hits\n0,5,3\n1,5,9\n",
            "f:1: …ambiguous…--count-column…",
        ),
        (",0,1\n0,3,1250\n1,2,1260\n", "f:1: the table is ambiguous…"),
        ("hit 12,5\nmiss 13,5\n", "f:2: …--delimiter…"),
        (
            "cycles,count\n5,10\n6,20\n",
            "f:1: these are counts of outputs…",
        ),
        (
            "input,output,n\n0,5,3\n0,5,4\n",
            "f:3: …repeats an input and output of line 2…",
        ),
    ]);
}

#[test]
fn columns_are_chosen_by_name_or_number() {
    let text = "a,Key,c,T\n9,0,9,5\n9,1,9,6\n";
    for (input, output, expected) in [
        ("key", "T", "0=5 1=6"),
        ("2", "4", "0=5 1=6"),
        ("x", "4", "f:1: there is no column `x`…`Key`…"),
        ("0", "4", "f:1: there is no column `0`…"),
        ("2", "key", "f:1: one column is chosen twice…"),
    ] {
        let options = Options {
            input_column: Some(input.into()),
            output_column: Some(output.into()),
            ..Options::default()
        };
        check(&options, &[(text, expected)]);
    }
}

#[test]
fn histograms_are_checked_before_they_are_expanded() {
    detected(&[
        (
            "\"\",\"Var1\",\"Var2\",\"Freq\"\n\"1\",\"a\",\"5\",2\n\"2\",\"b\",\"5\",1\n",
            "a=5 a=5 b=5",
        ),
        (",5,6\na,2,\nb,,1\n", "a=5 a=5 b=6"),
        ("output,a,b\n5,2,0\n6,0,1\n", "a=5 a=5 b=6"),
        ("input,5,6\n0,0.5,0.5\n", "f:2: the count `0.5`…not shares…"),
        ("input,5,6\n0,1,-1\n", "f:2: the count `-1`…"),
        ("input,5,6\na,1,1\nAll,1,1\n", "f:3: `All` is a summary…"),
        (
            "input,5,6\n0,99999999,1\n1,1,1\n",
            "f:3: there are more than 100000000 samples…",
        ),
        (
            "input,output,count\n0,5,1e300\n",
            "f:2: there are more than…",
        ),
    ]);
    for (format, text, expected) in [
        (Format::LongHistogram, "0 5 2\n1 6 1\n", "0=5 0=5 1=6"),
        (
            Format::WideHistogram,
            "0 5 6\n0 2 0\n1 0 1\n",
            "0=5 0=5 1=6",
        ),
        (
            Format::TransposedHistogram,
            "t,a,b\n5,2,0\n6,0,1\n",
            "a=5 a=5 b=6",
        ),
        (Format::CountMatrix, "2 0 0\n0 0 1\n", "0=0 0=0 1=2"),
        (Format::Samples, "input,output,n\n0,5,3\n", "0=5"),
    ] {
        check(
            &Options {
                format: Some(format),
                ..Options::default()
            },
            &[(text, expected)],
        );
    }
    let histogram = read::from_reader(&b"input,5,6\n0,1,1\n"[..], "f", &Options::default());
    assert!(!histogram.unwrap().blocks[0].samples.is_ordered());
}

#[test]
fn logs_give_every_whole_block_and_refuse_a_damaged_one() {
    let noisy = "boot 1, stage \"2\n".repeat(1000)
        + "\x1b[0mreadyprobing time start\r\n[ 1.5] 0 5\r\n-1 6\r\nProbing end\r\nbye";
    let two =
        "online time start\n0 5\nonline time end\npmu counter 1 start\n1 6\npmu counter 1 end\n";
    let cut = format!("{two}offline time start\n0 5\n1 6");
    detected(&[
        (&noisy, "[probing time] 0=5 -1=6"),
        (
            &two.repeat(2),
            "[online time] 0=5 [pmu counter 1] 1=6 [online time #2] 0=5 [pmu counter 1 #2] 1=6",
        ),
        (
            &format!("{two}1 2\n"),
            "[online time] 0=5 [pmu counter 1] 1=6 ! …from line 7…",
        ),
        (&cut, "f:7: the block `offline time` is truncated…"),
        (
            "probing time start\n0 5\nprobing time start\n0 5\nProbing end\n",
            "f:1: …truncated…line 3…",
        ),
        (
            "0 5\n1 6\nprobing time end\n",
            "f:3: …ends without having started…",
        ),
        (
            "probing time start\n0 5\n1 6irq 27\nProbing end\n",
            "f:3: `1 6irq 27` in the block…",
        ),
        (
            "probing time start\n0 5\n1 6Probing end\n",
            "f:3: …not two whole numbers…",
        ),
    ]);
    for (block, expected) in [
        ("online", "[online time] 0=5 ! …line 7 is truncated"),
        ("pmu-1", "[pmu counter 1] 1=6 ! …"),
        ("offline time", "f:7: …truncated…"),
        ("pmu", "f: there is no block `pmu`…`online time`…"),
    ] {
        check(
            &Options {
                block: Some(block.into()),
                ..Options::default()
            },
            &[(&cut, expected)],
        );
    }
}
