//! The `places` example's reader, on files as people save them.

#[path = "../examples/places/file.rs"]
mod file;

#[test]
fn ordinary_files_read_as_a_clean_one() {
    let clean = file::read(b"name,latitude_deg,longitude_deg\nA,1.5,-2.25\nB,3,4\n").unwrap();
    let numbers = Vec::from_iter(clean.iter().map(|p| (&*p.name, p.latitude_deg, p.longitude_deg)));
    assert_eq!(numbers, [("A", 1.5, -2.25), ("B", 3.0, 4.0)]);
    for text in [
        "name,lat,lon\nA,1.5,-2.25\nB,3,4",
        "\u{feff}LNG,\"Latitude\",Name\r\n-2.25,1.5,A\r\n\r\n,,\r\n4, 3 ,B\r\n",
        "name;latitude;longitude\rA;1,5;-2,25\rB;3;4\r",
        "name\tlat\tlong\nA\t1.5\t−2.25\nB\t3\t4\n",
        "Places, \"2026\n\nname,lat,lon\nA,\"1,5\",-2.25\nB,3,4\n",
        "name,lat,lon,note\nA,1.5,-2.25,\"two\n\"\"lines\"\"\"\nB,3,4,6\" tall\n",
    ] {
        assert_eq!(file::read(text.as_bytes()).unwrap(), clean, "{text}");
        let utf16 = text.trim_start_matches('\u{feff}').encode_utf16();
        let bytes = Vec::from_iter([0xfeff].into_iter().chain(utf16).flat_map(u16::to_le_bytes));
        assert_eq!(file::read(&bytes).unwrap(), clean, "{text}");
    }
}

#[test]
fn a_name_in_windows_1252_does_not_stop_the_file() {
    let places = file::read(b"name,lat,lon\nZ\xfcrich,47.4,8.5\n").unwrap();
    assert_eq!((&*places[0].name, places[0].latitude_deg), ("Z\u{fffd}rich", 47.4));
}

#[test]
fn faults_are_named_with_their_lines() {
    for (text, message) in [
        ("T\r\n\r\nlat,lon\r\n1,2\r\n\r\n\r\n1,x\r\n", "line 7: lon is \"x\", not a number"),
        ("lat,lon\n1,-10147391\n", "line 2: lon -10147391 is beyond ±360"),
        ("lat,lon\n1,2\n122,37\n", "line 3: lat 122 is beyond ±90"),
        ("lat,lon\nNaN,2\n", "line 2: lat is \"NaN\", not a number"),
        ("lat,lon,name\n1,2,A\n3,4,\"B\n5,6,C\n", "line 3: a quote is not closed"),
        ("lat,lon,name\n1,2,\"A\n3,4,\"B\n5,6,C\n", "line 2: a quote is not closed"),
        ("name,lat,lon\n\"A,1,2\n\"B\",3,4\n", "line 2: a quote is not closed"),
        ("lat,lon\n1,5,2,5\n", "line 2: 4 fields, but the header has 2"),
        ("lat,latitude,lon\n1,2,3\n", "line 1: exactly one column"),
        ("x,y\n1,2\n", "no line names both"),
        ("", "no line names both"),
    ] {
        let error = file::read(text.as_bytes()).unwrap_err();
        assert!(error.starts_with(message), "{text:?} gave {error}");
    }
}
